package io.ascenddra.controller.metrics;

import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.request.PodDemand;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.util.Collection;
import java.util.List;

/**
 * The controller's own metrics. Those of slices and steering are 0 on a replica that is not the leader.
 * {@code docs/reference/metrics.md} explains each.
 */
public final class ControllerMetrics {
    public static final Counter COLLISIONS = Counter.builder()
            .name("ascend_dra_collisions_total")
            .help("Pods that were given a device which they cannot have.")
            .register();
    public static final Counter EVICTIONS = Counter.builder()
            .name("ascend_dra_evictions_total")
            .help("Pods that were evicted to make room for a waiting pod.")
            .labelNames("cause")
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

    public static final Counter SKIPPED_OBJECTS = Counter.builder()
            .name("ascend_dra_skipped_objects_total")
            .help("Objects that the controller could not process and left out.")
            .labelNames("kind")
            .register();
    private static final Gauge LEADER = Gauge.builder()
            .name("ascend_dra_controller_leader")
            .help("1 on the replica that publishes.")
            .register();

    private static volatile ReconcileMetrics last = ReconcileMetrics.NONE;

    private ControllerMetrics() {}

    public static void register() {
        EVICTIONS.initLabelValues("preemption");
        EVICTIONS.initLabelValues("consolidation");
        PrometheusRegistry.defaultRegistry.register((MultiCollector) () -> last.metrics());
    }

    /** Only keeps the result of a reconcile. It is counted when it is scraped. */
    public static void reconciled(List<PodDemand> pending, Collection<NodeSliceInput> inputs) {
        last = new ReconcileMetrics(pending, inputs);
        LEADER.set(1);
    }
}
