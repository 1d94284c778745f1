/** Samples the usage of chips and claims, and serves it as Prometheus metrics and JSON. */
package io.ascenddra.plugin.metrics;
