package io.ascenddra.controller.cache;

import com.google.common.collect.SortedMultiset;
import com.google.common.collect.TreeMultiset;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.Driver;
import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the schedulers that are in use beside the default one. Kubernetes keeps no list, so it watches their pods. */
public final class SchedulerCache {
    /** Keeps a pod from its scheduler until the slices are safe for an allocator of any release. */
    public static final String GATE = Driver.NAME + "/steering";

    /** Bridges the gap between one pod of a job and the next, since each switch of steering rewrites every slice. */
    private static final Duration KEPT = Duration.ofMinutes(1);

    private final ObjectCache<OtherPod> pods = new ObjectCache<>();
    private final SortedMultiset<String> inUse = TreeMultiset.create();
    private final InstantSource clock;
    private String lastUsed = "";
    private Instant lastUsedAt = Instant.EPOCH;

    record OtherPod(PodRef ref, String scheduler, boolean gated) {}

    /** Returns after the first list. */
    SchedulerCache(KubernetesClient client, RequestResolver resolver, SkippedObjects skipped, InstantSource clock) {
        this.clock = clock;
        pods.addListener(this::count);
        pods.watch(
                client.pods().inAnyNamespace().withoutField("spec.schedulerName", PendingPod.DEFAULT_SCHEDULER),
                pod -> convert(pod, resolver),
                skipped);
    }

    void onChange(Runnable listener) {
        pods.onChange(listener);
    }

    /** One of them, if there is any. */
    synchronized Optional<String> otherScheduler() {
        return inUse.stream()
                .findFirst()
                .or(() -> Optional.of(lastUsed).filter(name -> clock.instant().isBefore(lastUsedAt.plus(KEPT))));
    }

    /** Each is counted in {@link #otherScheduler} already. */
    List<PodRef> gatedPods() {
        return pods.atomically(() -> pods.values().stream()
                .filter(OtherPod::gated)
                .map(OtherPod::ref)
                .toList());
    }

    private synchronized void count(@Nullable OtherPod before, @Nullable OtherPod after) {
        if (after != null) {
            inUse.add(after.scheduler);
        }
        if (before != null) {
            inUse.remove(before.scheduler);
            lastUsed = before.scheduler;
            lastUsedAt = clock.instant();
        }
    }

    static Optional<OtherPod> convert(Pod pod, RequestResolver resolver) {
        PodSpec spec = pod.getSpec();
        boolean gated = spec.getSchedulingGates().stream().anyMatch(gate -> GATE.equals(gate.getName()));
        boolean mayGetNpus = !spec.getResourceClaims().isEmpty()
                || Stream.concat(spec.getInitContainers().stream(), spec.getContainers().stream())
                        .anyMatch(container -> !resolver.npuResources(container).isEmpty());
        ObjectMeta metadata = pod.getMetadata();
        return Optional.ofNullable(spec.getSchedulerName())
                .filter(scheduler -> !scheduler.equals(PendingPod.DEFAULT_SCHEDULER)
                        && !Claims.hasEnded(pod)
                        && (gated || mayGetNpus))
                .map(scheduler -> new OtherPod(
                        new PodRef(metadata.getNamespace(), metadata.getName(), metadata.getUid()), scheduler, gated));
    }
}
