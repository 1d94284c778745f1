/** Serves the kubelet's gRPC APIs: plugin registration, prepare and unprepare, and device health. */
package io.ascenddra.plugin.kubelet;
