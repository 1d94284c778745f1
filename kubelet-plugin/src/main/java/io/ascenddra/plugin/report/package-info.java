/** Reports the node's chips and prepared devices in its NpuNode, from which the controller builds slices. */
package io.ascenddra.plugin.report;
