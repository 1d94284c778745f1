/**
 * Finds claims that were allocated a device which the plugin will refuse, and evicts their pods to be placed again. Also evicts
 * the borrowers that are left when lending is turned off.
 */
package io.ascenddra.controller.collision;
