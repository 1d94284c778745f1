/**
 * Finds claims that were allocated a device which the plugin will refuse, and evicts their pods to be placed again.
 */
package io.ascenddra.controller.collision;
