package io.ascenddra.controller.slices;

import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.controller.steering.SingleChipOffer;
import io.ascenddra.controller.steering.Steering;
import io.ascenddra.controller.steering.SteeringDecision;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a snapshot, steers, and publishes the ResourceSlices of each node whose devices have changed. */
public final class SliceReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(SliceReconciler.class);
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final SnapshotBuilder snapshots;
    private final DeviceMatcher matcher;
    private final PolicyParamsWriter params;
    private final PublishedNodes nodes;
    private final GateRemover gates;
    private final SkippedObjects skipped;
    private final Consumer<ClusterSnapshot> afterPublishing;

    private Steering steering;

    public SliceReconciler(
            SnapshotBuilder snapshots,
            DeviceMatcher matcher,
            PolicyParamsWriter params,
            PublishedNodes nodes,
            GateRemover gates,
            SkippedObjects skipped,
            Consumer<ClusterSnapshot> afterPublishing) {
        this.snapshots = snapshots;
        this.matcher = matcher;
        this.params = params;
        this.nodes = nodes;
        this.gates = gates;
        this.skipped = skipped;
        this.afterPublishing = afterPublishing;
        steering = Steering.resuming(nodes.chipsThatMayBeOpen());
    }

    /** Returns how long the next reconcile can wait if nothing changes. */
    public Duration reconcile(Runnable onProgress) {
        List<PodRef> gated = snapshots.gatedPods();
        ClusterSnapshot snapshot = snapshots.snapshot();
        boolean written = params.write(snapshot.features(), snapshots.npuClasses());
        Steering next = steering.next(snapshot, matcher, Instant.now());
        next.failures().forEach((pod, failure) -> skipped.report(SnapshotBuilder.reference(pod), failure));
        SteeringDecision.between(steering, next).forEach(decision -> LOG.info("steering {}", decision));

        List<NodeSliceInput> inputs = inputs(snapshot, next, matcher);
        Set<String> failed =
                nodes.publish(inputs, !written && PolicyParamsWriter.guardsScheduler(snapshot.features()), onProgress);
        steering = next.unpublishedOn(failed, steering);
        gates.published(gated, snapshot.features(), failed.isEmpty(), Instant.now());
        ControllerMetrics.reconciled(snapshot.pending(), inputs);
        afterPublishing.accept(snapshot.unpublishedOn(failed));
        return written && failed.isEmpty() ? steering.recheckAfter() : RETRY;
    }

    private static List<NodeSliceInput> inputs(ClusterSnapshot snapshot, Steering steering, DeviceMatcher matcher) {
        List<PodDemand> adminAccess = snapshot.pending().stream()
                .filter(PodDemand::wantsAdminAccessToCards)
                .toList();
        return snapshot.nodes().stream()
                .map(node -> new NodeSliceInput(
                        node,
                        steering.modesOf(node),
                        steering.seatsOf(node),
                        adminAccess.stream().anyMatch(pod -> pod.nodes().includes(node.state())),
                        SingleChipOffer.on(node, snapshot.pending(), matcher).orElse(null)))
                .toList();
    }

    /** What a standby does instead of a reconcile. It writes nothing. */
    public static void follow(SnapshotBuilder snapshots, DeviceMatcher matcher, PublishedNodes nodes) {
        ClusterSnapshot snapshot = snapshots.snapshot();
        nodes.compare(inputs(
                snapshot,
                Steering.resuming(nodes.chipsThatMayBeOpen()).next(snapshot, matcher, Instant.now()),
                matcher));
    }
}
