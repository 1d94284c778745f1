package io.ascenddra.controller;

import io.ascenddra.controller.cluster.ClusterView;
import io.ascenddra.controller.events.FixedLayoutNotices;
import io.ascenddra.controller.events.NodeNotices;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.repair.Evictor;
import io.ascenddra.controller.repair.Repairs;
import io.ascenddra.controller.snapshot.Abilities;
import io.ascenddra.controller.snapshot.Snapshot;
import io.ascenddra.service.Events;
import io.ascenddra.service.Notice;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.Map;
import java.util.Set;

/** What a round does once the offers are out: it tells of what has changed, and repairs collisions. */
final class Aftercare {
    private final Events events;
    private final Evictor evictor;
    private final ClusterView view;
    private final Repairs repairs = new Repairs();
    private Map<String, Site> before = Map.of();
    private Set<Notice> layoutNotices = Set.of();

    Aftercare(KubernetesClient client, ClusterView view) {
        this.view = view;
        events = new Events(client);
        evictor = new Evictor(client, events);
    }

    /** Returns whether it wants another round soon. */
    boolean follow(Snapshot snapshot, Map<String, Site> sites, Abilities abilities) {
        Instant now = Instant.now();
        for (Site site : sites.values()) {
            Site old = before.get(site.name());
            if (!site.equals(old)) {
                NodeNotices.between(old == null ? null : old.node(), site.node())
                        .forEach(events::send);
                repairs.update(site, now);
            }
        }
        before = sites;

        Set<Notice> current = abilities.dynamic() ? Set.of() : FixedLayoutNotices.of(snapshot, sites.values());
        current.stream().filter(notice -> !layoutNotices.contains(notice)).forEach(events::send);
        layoutNotices = current;

        repairs.keepOnly(sites.keySet());
        return repairs.apply(
                (uid, why) ->
                        view.claim(uid).map(claim -> evictor.repair(claim, why)).orElse(true),
                now);
    }
}
