/** Builds and writes the CDI specs that give a claim's devices, driver files and shim to containers. */
package io.ascenddra.plugin.cdi;
