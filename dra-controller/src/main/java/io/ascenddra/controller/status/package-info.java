/** Writes what the plugins have prepared into the status of the claims. */
package io.ascenddra.controller.status;
