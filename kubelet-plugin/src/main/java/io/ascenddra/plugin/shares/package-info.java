/** Manages the host files through which the plugin and the shim enforce and measure shares. */
package io.ascenddra.plugin.shares;
