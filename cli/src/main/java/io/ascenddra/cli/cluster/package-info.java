/** Reads the cluster by running kubectl. */
package io.ascenddra.cli.cluster;
