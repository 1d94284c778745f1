package io.ascenddra.controller;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.selectors.Selectors;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cluster.AbilityProbe;
import io.ascenddra.controller.cluster.ClusterView;
import io.ascenddra.controller.events.FixedLayoutNotices;
import io.ascenddra.controller.offers.Offers;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.offers.Situation;
import io.ascenddra.controller.publish.ClusterFacts;
import io.ascenddra.controller.publish.SlicePublisher;
import io.ascenddra.controller.slices.Slices;
import io.ascenddra.controller.snapshot.Abilities;
import io.ascenddra.controller.snapshot.NodeState;
import io.ascenddra.controller.snapshot.Snapshot;
import io.ascenddra.controller.steering.Steering;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One round of the controller: look at the cluster, steer, and publish each node's offers if they changed. */
final class Reconciler {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final Settings settings;
    private final Selectors selectors;
    private final ClusterView view;
    private final AbilityProbe probe;
    private final ClusterFacts facts;
    private final SlicePublisher publisher;
    private final FixedLayoutNotices notices;

    private Map<String, Site> sites = Map.of();
    private Map<String, Situation> published = Map.of();
    private Steering steering;

    Reconciler(
            Settings settings,
            Selectors selectors,
            ClusterView view,
            AbilityProbe probe,
            ClusterFacts facts,
            SlicePublisher publisher,
            FixedLayoutNotices notices) {
        this.settings = settings;
        this.selectors = selectors;
        this.view = view;
        this.probe = probe;
        this.facts = facts;
        this.publisher = publisher;
        this.notices = notices;
        steering = Steering.resuming(publisher.slices());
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

        Set<String> disturbed = publisher.takeDisturbedNodes();
        Map<String, Situation> done = new HashMap<>();
        Set<String> failed = new HashSet<>();
        for (Site site : sites.values()) {
            Situation situation = new Situation(
                    site, next.gatesOf(site), next.seatsOf(site), snapshot.isObserverWaitingFor(site.node()));
            boolean current = situation.equals(published.get(site.name())) && !disturbed.contains(site.name());
            if (current || publish(site.name(), Slices.of(site, Offers.of(situation)))) {
                done.put(site.name(), situation);
            } else {
                failed.add(site.name());
            }
        }
        publisher.nodes().stream()
                .filter(node -> !sites.containsKey(node) && !publish(node, List.of()))
                .forEach(failed::add);
        published = done;
        steering = next.unpublishedOn(failed, steering);

        if (!abilities.dynamic()) {
            notices.send(snapshot, sites.values());
        }
        return recorded && failed.isEmpty() ? steering.nextLook() : RETRY;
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

    private boolean publish(String node, List<ResourceSlice> slices) {
        try {
            publisher.publish(node, slices);
            return true;
        } catch (KubernetesClientException e) {
            LOG.warn("cannot publish the offers of node {}, and will try again: {}", node, e.getMessage());
            return false;
        }
    }
}
