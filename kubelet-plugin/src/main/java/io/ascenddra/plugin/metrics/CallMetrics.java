package io.ascenddra.plugin.metrics;

import io.ascenddra.api.RefusedException;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Histogram;
import java.util.List;

/** Metrics of the kubelet's calls. The operation is {@code prepare} or {@code unprepare}. */
public final class CallMetrics {
    private static final Histogram DURATION = Histogram.builder()
            .name("ascend_dra_prepare_duration_seconds")
            .help("Duration of the kubelet's prepare and unprepare calls. Each call covers one pod's claims.")
            .labelNames("operation")
            .classicOnly()
            .classicUpperBounds(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
            .register();
    private static final Counter FAILURES = Counter.builder()
            .name("ascend_dra_prepare_failures_total")
            .help("Claims that the plugin refused, or that failed because of an error on the node.")
            .labelNames("operation", "reason")
            .register();

    private CallMetrics() {}

    /** Initializes each series at 0. Prometheus would see no increase in a series that first appears at 1. */
    static void register() {
        for (String operation : List.of("prepare", "unprepare")) {
            DURATION.initLabelValues(operation);
            FAILURES.initLabelValues(operation, "refused");
            FAILURES.initLabelValues(operation, "error");
        }
    }

    /** The caller measures the time, so that it excludes loading this class. */
    public static void answered(String operation, long nanos) {
        DURATION.labelValues(operation).observe(nanos / 1e9);
    }

    public static void failed(String operation, Exception cause) {
        FAILURES.labelValues(operation, cause instanceof RefusedException ? "refused" : "error")
                .inc();
    }
}
