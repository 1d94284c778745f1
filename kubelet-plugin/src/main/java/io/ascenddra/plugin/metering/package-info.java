/** Accumulates and stores the cores and memory that claims reserve over time, for billing. */
package io.ascenddra.plugin.metering;
