/** Discovers the node's chips and their topology at start. */
package io.ascenddra.plugin.hardware;
