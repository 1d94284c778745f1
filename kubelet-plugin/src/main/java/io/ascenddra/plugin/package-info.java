/** Starts the kubelet plugin, and wires its components and control loops together. */
package io.ascenddra.plugin;
