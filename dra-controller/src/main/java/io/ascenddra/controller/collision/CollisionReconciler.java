package io.ascenddra.controller.collision;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.controller.cache.ClaimCache;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Consumer;

/** Repairs double allocations, and evicts the borrowers that outlive lending, on a thread of its own, so that a slow eviction delays no slice. */
public final class CollisionReconciler {
    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final Duration IDLE = Duration.ofHours(1);

    private final ControlLoop loop = new ControlLoop("collisions");
    private final CollisionTracker collisions = new CollisionTracker(CollisionDetector::on);
    private final CollisionTracker loansLeft = new CollisionTracker(CollisionDetector::loansLeftOn);
    private final ClaimCache claims;
    private final Evictor evictor;
    private final SkippedObjects skipped;
    private volatile List<NodeDevices> latest = List.of();
    private Map<String, NodeDevices> before = Map.of();

    public CollisionReconciler(
            KubernetesClient client, ClaimCache claims, Consumer<EventSpec> events, SkippedObjects skipped) {
        this.claims = claims;
        this.skipped = skipped;
        evictor = new Evictor(client, events);
        loop.start(this::reconcile);
    }

    public void observe(ClusterSnapshot snapshot) {
        latest = snapshot.nodes();
        loop.signal();
    }

    private Duration reconcile() {
        Instant now = Instant.now();
        Map<String, NodeDevices> nodes = latest.stream().collect(toMap(NodeDevices::name, node -> node));
        for (NodeDevices node : nodes.values()) {
            try {
                if (!node.equals(before.get(node.name()))) {
                    collisions.update(node, now);
                    loansLeft.update(node, now);
                }
            } catch (RuntimeException e) {
                skipped.report(EventSpec.node(node.name(), node.state().uid()), e);
            }
        }
        before = nodes;
        collisions.keepOnly(nodes.keySet());
        loansLeft.keepOnly(nodes.keySet());
        boolean unfinished = collisions.apply(byUid(evictor::repair), now);
        unfinished |= loansLeft.apply(byUid(evictor::evictBorrowers), now);
        return unfinished ? RETRY : IDLE;
    }

    private BiPredicate<String, String> byUid(BiPredicate<NpuClaim, String> remedy) {
        return (uid, why) -> {
            loop.reportProgress();
            return claims.byUid(uid).map(claim -> remedy.test(claim, why)).orElse(true);
        };
    }
}
