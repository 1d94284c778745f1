/** Reads and writes the cluster's objects through {@link io.ascenddra.cli.cluster.ApiServer}. */
package io.ascenddra.cli.cluster;
