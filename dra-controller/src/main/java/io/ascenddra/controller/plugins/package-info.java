/** Marks the NpuNodes of plugins that are down and cannot say so themselves. */
package io.ascenddra.controller.plugins;
