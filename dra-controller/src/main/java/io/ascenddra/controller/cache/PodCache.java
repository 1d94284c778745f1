package io.ascenddra.controller.cache;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ascenddra.allocation.priority.ClusterPods;
import io.ascenddra.allocation.priority.DisruptionBudget;
import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.request.PodInfo;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Every pod that has not ended, every PodDisruptionBudget and every PodGroup of Volcano. Pods and budgets are watched only
 * from their first use, which is when a pod waits for NPUs.
 */
public final class PodCache {
    private static final OptionalCache.Kind POD_GROUPS =
            new OptionalCache.Kind("scheduling.volcano.sh", List.of("v1beta1"), "PodGroup", "podgroups", true);

    private final KubernetesClient client;
    private final SkippedObjects skipped;
    private final ObjectCache<PodInfo> pods = new ObjectCache<>();
    private final ObjectCache<DisruptionBudget> budgets = new ObjectCache<>();
    private final OptionalCache<PodGroup> groups;
    private final AtomicBoolean used = new AtomicBoolean();
    private final CountDownLatch listed = new CountDownLatch(1);

    public PodCache(KubernetesClient client, SkippedObjects skipped) {
        this.client = client;
        this.skipped = skipped;
        groups = new OptionalCache<>(client, POD_GROUPS, group -> Optional.of(PodGroup.of(group)), skipped);
    }

    public OptionalCache<PodGroup> groups() {
        return groups;
    }

    /** For the pods that have claims. */
    public void onChange(Runnable listener) {
        pods.addListener((before, after) -> {
            if (after != null && !after.claims().isEmpty()) {
                listener.run();
            }
        });
    }

    /** Empty if the first list, which takes minutes in the largest clusters, does not end within {@code wait}. */
    public Optional<ClusterPods> at(Instant now, Duration wait) {
        start();
        return Uninterruptibles.awaitUninterruptibly(listed, wait)
                ? Optional.of(new ClusterPods(pods.values(), budgets.values(), groups.asMap(), now))
                : Optional.empty();
    }

    /** Begins the watches in the background, unless they run already. */
    public void start() {
        if (!used.getAndSet(true)) {
            new Thread(this::watch, "pods").start();
        }
    }

    private void watch() {
        pods.watch(client.pods().inAnyNamespace(), PodInfo::of, skipped);
        budgets.watch(
                client.policy().v1().podDisruptionBudget().inAnyNamespace(),
                budget -> Optional.of(DisruptionBudget.of(budget)),
                skipped);
        listed.countDown();
    }
}
