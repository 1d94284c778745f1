/** Imports the usage that only Prometheus holds: that of releases which kept no records in the cluster. */
package io.ascenddra.cli.usage.prometheus;
