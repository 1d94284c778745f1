/** Counts what the node's claims reserve over time, and stores it in the cluster as the node's usage records. */
package io.ascenddra.plugin.metering;
