/** The usage records and the price history that are kept in the cluster, as NpuUsage objects. */
package io.ascenddra.api.billing;
