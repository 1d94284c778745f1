package io.ascenddra.controller.collision;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.controller.events.FixedLayoutEvents;
import io.ascenddra.controller.events.NodeEvents;
import io.ascenddra.daemon.EventRecorder;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.Map;
import java.util.Set;

/** What a round does once the offers are out: it tells of what has changed, and repairs collisions. */
public final class CollisionReconciler {
    private final EventRecorder events;
    private final Evictor evictor;
    private final SnapshotBuilder view;
    private final CollisionTracker repairs = new CollisionTracker();
    private Map<String, NodeDevices> before = Map.of();
    private Set<EventSpec> layoutNotices = Set.of();

    public CollisionReconciler(KubernetesClient client, SnapshotBuilder view) {
        this.view = view;
        events = new EventRecorder(client);
        evictor = new Evictor(client, events);
    }

    /** Returns whether it wants another round soon. */
    public boolean follow(ClusterSnapshot snapshot, Map<String, NodeDevices> sites, ClusterFeatures abilities) {
        Instant now = Instant.now();
        for (NodeDevices site : sites.values()) {
            NodeDevices old = before.get(site.name());
            if (!site.equals(old)) {
                NodeEvents.between(old == null ? null : old.node(), site.node()).forEach(events::send);
                repairs.update(site, now);
            }
        }
        before = sites;

        Set<EventSpec> current = abilities.dynamic() ? Set.of() : FixedLayoutEvents.of(snapshot, sites.values());
        current.stream().filter(notice -> !layoutNotices.contains(notice)).forEach(events::send);
        layoutNotices = current;

        repairs.keepOnly(sites.keySet());
        return repairs.apply(
                (uid, why) ->
                        view.claim(uid).map(claim -> evictor.repair(claim, why)).orElse(true),
                now);
    }
}
