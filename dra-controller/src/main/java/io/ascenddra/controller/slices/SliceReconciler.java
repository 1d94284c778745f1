package io.ascenddra.controller.slices;

import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.device.Withheld;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.controller.steering.Steering;
import io.ascenddra.controller.steering.SteeringDecision;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a snapshot, steers, and publishes the ResourceSlices of each node whose devices have changed. */
public final class SliceReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(SliceReconciler.class);
    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final int INVALID = 422;
    private static final Withheld UNGUARDED =
            new Withheld(Withheld.Reason.POLICY_NOT_READY, "cannot write ConfigMap ascend-dra-cluster");

    private final SnapshotBuilder snapshots;
    private final DeviceMatcher matcher;
    private final PolicyParamsWriter params;
    private final SlicePublisher publisher;
    private final GateRemover gates;
    private final SkippedObjects skipped;
    private final Consumer<ClusterSnapshot> afterPublishing;
    private Map<String, Published> published = Map.of();
    private Steering steering;

    private record Published(NodeSliceInput input, boolean unguarded, NodeSlices slices) {}

    public SliceReconciler(
            SnapshotBuilder snapshots,
            DeviceMatcher matcher,
            PolicyParamsWriter params,
            SlicePublisher publisher,
            GateRemover gates,
            SkippedObjects skipped,
            Consumer<ClusterSnapshot> afterPublishing) {
        this.snapshots = snapshots;
        this.matcher = matcher;
        this.params = params;
        this.publisher = publisher;
        this.gates = gates;
        this.skipped = skipped;
        this.afterPublishing = afterPublishing;
        steering = Steering.resuming(publisher.chipsThatMayBeOpen());
    }

    /** Returns how long the next reconcile can wait if nothing changes. */
    public Duration reconcile(Runnable onProgress) {
        List<PodRef> gated = snapshots.gatedPods();
        ClusterSnapshot snapshot = snapshots.snapshot();
        boolean written = params.write(snapshot.features(), snapshots.npuClasses());
        Steering next = steering.next(snapshot, matcher, Instant.now());
        next.failures().forEach((pod, failure) -> skipped.report(SnapshotBuilder.reference(pod), failure));
        SteeringDecision.between(steering, next).forEach(decision -> LOG.info("steering {}", decision));

        List<PodDemand> adminAccess = snapshot.pending().stream()
                .filter(PodDemand::wantsAdminAccessToCards)
                .toList();
        List<NodeSliceInput> inputs = snapshot.nodes().stream()
                .map(node -> new NodeSliceInput(
                        node,
                        next.modesOf(node),
                        next.seatsOf(node),
                        adminAccess.stream().anyMatch(pod -> pod.nodes().includes(node.state()))))
                .toList();
        Set<String> failed =
                publish(inputs, !written && PolicyParamsWriter.guardsScheduler(snapshot.features()), onProgress);
        steering = next.unpublishedOn(failed, steering);
        gates.published(gated, snapshot.features(), failed.isEmpty(), Instant.now());
        ControllerMetrics.reconciled(snapshot.pending(), inputs);
        afterPublishing.accept(snapshot);
        return written && failed.isEmpty() ? steering.recheckAfter() : RETRY;
    }

    /**
     * Returns the nodes for which it failed. While {@code unguarded}, admission would let a claim through that crashes
     * the scheduler, so no device is allocatable.
     */
    private Set<String> publish(List<NodeSliceInput> inputs, boolean unguarded, Runnable onProgress) {
        Set<String> changed = new HashSet<>(publisher.takeChangedNodes());
        Map<String, Published> next = new HashMap<>();
        for (NodeSliceInput input : inputs) {
            String node = input.node().name();
            Published old = published.get(node);
            skipped.attempt(() -> reference(input), () -> Optional.of(slicesFor(input, unguarded, old)))
                    .ifPresent(current -> {
                        // Most allocations change a node's input and none of its devices.
                        if (old == null || !old.slices().equals(current.slices())) {
                            changed.add(node);
                        }
                        next.put(node, current);
                    });
        }
        publisher.nodes().stream().filter(node -> !next.containsKey(node)).forEach(changed::add);
        Map<String, RuntimeException> failures = publisher.publish(
                changed,
                node -> Optional.ofNullable(next.get(node))
                        .map(found -> found.slices().build())
                        .orElse(List.of()),
                onProgress);
        failures.forEach((node, failure) -> {
            Published attempted = next.remove(node);
            if (attempted != null && !(failure instanceof KubernetesClientException e && e.getCode() != INVALID)) {
                skipped.report(reference(attempted.input()), failure);
            }
        });
        published = next;
        return failures.keySet();
    }

    private static Published slicesFor(NodeSliceInput input, boolean unguarded, @Nullable Published old) {
        if (old != null && old.input().equals(input) && old.unguarded() == unguarded) {
            return old;
        }
        NodeSlices slices = NodeSlices.of(input);
        return new Published(input, unguarded, unguarded ? slices.withholdingAll(UNGUARDED) : slices);
    }

    private static ObjectReference reference(NodeSliceInput input) {
        return EventSpec.node(input.node().name(), input.node().state().uid());
    }
}
