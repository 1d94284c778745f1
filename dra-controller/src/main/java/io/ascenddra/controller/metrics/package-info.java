/**
 * The controller's Prometheus metrics.
 */
package io.ascenddra.controller.metrics;
