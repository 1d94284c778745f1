/**
 * The one model of what is asked for. Claims, templates, extended resources and translated pods are parsed into a
 * {@code Demand} of {@code NpuRequest}s. The records keep only the fields that the driver needs.
 */
package io.ascenddra.allocation.request;
