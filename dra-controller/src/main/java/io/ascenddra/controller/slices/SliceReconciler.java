package io.ascenddra.controller.slices;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.FeatureDetector;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.controller.collision.CollisionReconciler;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.controller.steering.Steering;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One round of the controller: look at the cluster, steer, and publish each node's offers if they changed. */
public final class SliceReconciler {
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final Settings settings;
    private final SelectorEvaluator selectors;
    private final SnapshotBuilder view;
    private final FeatureDetector probe;
    private final PolicyParamsWriter facts;
    private final SlicePublisher publisher;
    private final CollisionReconciler aftercare;

    private Map<String, NodeDevices> sites = Map.of();
    private Map<String, Published> published = Map.of();
    private Steering steering;

    private record Published(NodeSliceInput situation, NodeSlices slices) {}

    public SliceReconciler(
            Settings settings,
            SelectorEvaluator selectors,
            SnapshotBuilder view,
            FeatureDetector probe,
            PolicyParamsWriter facts,
            SlicePublisher publisher,
            CollisionReconciler aftercare) {
        this.settings = settings;
        this.selectors = selectors;
        this.view = view;
        this.probe = probe;
        this.facts = facts;
        this.publisher = publisher;
        this.aftercare = aftercare;
        steering = Steering.resuming(publisher.chipsThatMayBeOpen());
    }

    /** Returns how long the next round can wait if nothing changes. */
    public Duration reconcile() {
        ClusterFeatures abilities = probe.current().orElse(null);
        if (abilities == null) {
            return RETRY;
        }
        // Before any device is offered, since the policies keep requests that would crash the scheduler from them.
        boolean recorded = facts.record(abilities, view.ourClasses());
        ClusterSnapshot snapshot = view.snapshot();
        sites = snapshot.nodes().stream().collect(toMap(NodeState::name, node -> site(node, abilities)));
        Steering next = steering.next(sites.values(), snapshot, selectors, Instant.now());

        Map<String, NodeSliceInput> situations = sites.values().stream()
                .collect(toMap(
                        NodeDevices::name,
                        site -> new NodeSliceInput(
                                site,
                                next.gatesOf(site),
                                next.seatsOf(site),
                                snapshot.isObserverWaitingFor(site.node()))));
        Set<String> failed = publish(situations);
        ControllerMetrics.after(snapshot, situations.values());
        steering = next.unpublishedOn(failed, steering);

        boolean repairing = aftercare.follow(snapshot, sites, abilities);
        if (!recorded || !failed.isEmpty()) {
            return RETRY;
        }
        return repairing ? Collections.min(List.of(RETRY, steering.nextLook())) : steering.nextLook();
    }

    /** Returns the nodes for which it failed. */
    private Set<String> publish(Map<String, NodeSliceInput> situations) {
        Set<String> changed = new HashSet<>(publisher.takeDisturbedNodes());
        publisher.nodes().stream().filter(node -> !situations.containsKey(node)).forEach(changed::add);
        Map<String, Published> next = new HashMap<>();
        situations.forEach((node, situation) -> {
            Published old = published.get(node);
            NodeSlices slices =
                    old != null && old.situation().equals(situation) ? old.slices() : NodeSlices.of(situation);
            // Most allocations change a node's situation and none of its offers.
            if (old == null || !old.slices().equals(slices)) {
                changed.add(node);
            }
            next.put(node, new Published(situation, slices));
        });
        Set<String> failed = publisher.publish(
                changed,
                node -> Optional.ofNullable(next.get(node))
                        .map(found -> found.slices().build())
                        .orElse(List.of()));
        published = next;
        published.keySet().removeAll(failed);
        return failed;
    }

    /** Most nodes are as they were in most rounds. */
    private NodeDevices site(NodeState node, ClusterFeatures abilities) {
        NodeDevices known = sites.get(node.name());
        return known != null
                        && known.node().equals(node)
                        && known.layout().abilities().equals(abilities)
                ? known
                : NodeDevices.of(node, settings, abilities);
    }
}
