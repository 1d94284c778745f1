package io.ascenddra.controller;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.selectors.Selectors;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cluster.AbilityProbe;
import io.ascenddra.controller.cluster.ClusterView;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.offers.Situation;
import io.ascenddra.controller.publish.ClusterFacts;
import io.ascenddra.controller.publish.SlicePublisher;
import io.ascenddra.controller.slices.Slices;
import io.ascenddra.controller.snapshot.Abilities;
import io.ascenddra.controller.snapshot.NodeState;
import io.ascenddra.controller.snapshot.Snapshot;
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
final class Reconciler {
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final Settings settings;
    private final Selectors selectors;
    private final ClusterView view;
    private final AbilityProbe probe;
    private final ClusterFacts facts;
    private final SlicePublisher publisher;
    private final Aftercare aftercare;

    private Map<String, Site> sites = Map.of();
    private Map<String, Published> published = Map.of();
    private Steering steering;

    private record Published(Situation situation, Slices slices) {}

    Reconciler(
            Settings settings,
            Selectors selectors,
            ClusterView view,
            AbilityProbe probe,
            ClusterFacts facts,
            SlicePublisher publisher,
            Aftercare aftercare) {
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
    Duration reconcile() {
        Abilities abilities = probe.current().orElse(null);
        if (abilities == null) {
            return RETRY;
        }
        // Before any device is offered, since the policies keep requests that would crash the scheduler from them.
        boolean recorded = facts.record(abilities, view.ourClasses());
        Snapshot snapshot = view.snapshot();
        sites = snapshot.nodes().stream().collect(toMap(NodeState::name, node -> site(node, abilities)));
        Steering next = steering.next(sites.values(), snapshot, selectors, Instant.now());

        Map<String, Situation> situations = sites.values().stream()
                .collect(toMap(
                        Site::name,
                        site -> new Situation(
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
    private Set<String> publish(Map<String, Situation> situations) {
        Set<String> changed = new HashSet<>(publisher.takeDisturbedNodes());
        publisher.nodes().stream().filter(node -> !situations.containsKey(node)).forEach(changed::add);
        Map<String, Published> next = new HashMap<>();
        situations.forEach((node, situation) -> {
            Published old = published.get(node);
            Slices slices = old != null && old.situation().equals(situation) ? old.slices() : Slices.of(situation);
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
    private Site site(NodeState node, Abilities abilities) {
        Site known = sites.get(node.name());
        return known != null
                        && known.node().equals(node)
                        && known.layout().abilities().equals(abilities)
                ? known
                : Site.of(node, settings, abilities);
    }
}
