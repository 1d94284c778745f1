package io.ascenddra.controller.metrics;

import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.util.Collection;

/** The controller's own figures. A replica that stands by has only zeros. {@code docs/metrics.md} explains each. */
public final class ControllerMetrics {
    public static final Counter COLLISIONS = Counter.builder()
            .name("ascend_dra_collisions_total")
            .help("Pods that were given a device which they cannot have.")
            .register();
    public static final Counter PUBLISH_FAILURES = Counter.builder()
            .name("ascend_dra_publish_failures_total")
            .help("Attempts to write a node's ResourceSlices that failed.")
            .register();
    public static final Histogram PUBLISH_DURATION = Histogram.builder()
            .name("ascend_dra_publish_duration_seconds")
            .help("Of bringing one node's ResourceSlices up to date.")
            .classicOnly()
            .register();

    private static final Gauge LEADER = Gauge.builder()
            .name("ascend_dra_controller_leader")
            .help("1 on the replica that publishes.")
            .register();

    private static volatile ReconcileMetrics last = ReconcileMetrics.NONE;

    private ControllerMetrics() {}

    public static void register() {
        PrometheusRegistry.defaultRegistry.register((MultiCollector) () -> last.metrics());
    }

    /** Only keeps it: the counting is done when somebody asks. */
    public static void after(ClusterSnapshot snapshot, Collection<NodeSliceInput> situations) {
        last = new ReconcileMetrics(snapshot.waiting(), situations);
        LEADER.set(1);
    }
}
