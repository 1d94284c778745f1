package io.ascenddra.controller.priority;

import io.ascenddra.allocation.priority.ClusterPods;
import io.ascenddra.allocation.priority.DisruptionBudget;
import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.controller.cache.ObjectCache;
import io.ascenddra.controller.cache.SkippedObjects;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Every pod that has not ended, and every PodDisruptionBudget. They are watched only once a pod has waited for NPUs. */
final class PodCache {
    private final KubernetesClient client;
    private final SkippedObjects skipped;
    private final ObjectCache<PodInfo> pods = new ObjectCache<>();
    private final ObjectCache<DisruptionBudget> budgets = new ObjectCache<>();
    private boolean watching;

    PodCache(KubernetesClient client, SkippedObjects skipped, Runnable onChange) {
        this.client = client;
        this.skipped = skipped;
        pods.addListener((before, after) -> {
            if (after != null && !after.claims().isEmpty()) {
                onChange.run();
            }
        });
    }

    boolean isWatching() {
        return watching;
    }

    /** Returns after the first list, which takes minutes in the largest clusters. */
    void watch() {
        pods.watch(client.pods().inAnyNamespace(), PodInfo::of, skipped);
        budgets.watch(
                client.policy().v1().podDisruptionBudget().inAnyNamespace(),
                budget -> Optional.of(DisruptionBudget.of(budget)),
                skipped);
        watching = true;
    }

    ClusterPods at(Map<String, PodGroup> groups, Instant now) {
        return new ClusterPods(pods.values(), budgets.values(), groups, now);
    }
}
