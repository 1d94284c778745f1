/** Writes what the plugins cannot: the labels of their nodes, and that a plugin is down. Also the chart's hooks. */
package io.ascenddra.controller.plugins;
