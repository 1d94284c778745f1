package io.ascenddra.controller.cache;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Adds the pending pods to the {@link ClusterCache}. */
public final class SnapshotBuilder {
    private final ClusterCache cache;
    private final SkippedObjects skipped;
    private final ObjectCache<PendingPod> pods = new ObjectCache<>();

    /** Kubernetes keeps no list of schedulers, but one that has marked a pod as unschedulable is running. */
    private final Set<String> schedulers = new HashSet<>(Set.of(PendingPod.DEFAULT_SCHEDULER));

    /** Returns after the first list. {@code onChange} is called whenever the next snapshot may differ. */
    public SnapshotBuilder(KubernetesClient client, ClusterCache cache, SkippedObjects skipped, Runnable onChange) {
        this.cache = cache;
        this.skipped = skipped;
        cache.onChange(onChange);
        pods.onChange(onChange);
        pods.watch(client.pods().inAnyNamespace().withField("spec.nodeName", ""), PendingPod::of, skipped);
    }

    public ClusterSnapshot snapshot() {
        // Pods first: one that is bound between the two reads then shows as allocated instead of vanishing.
        List<PendingPod> candidates = pods.values().stream()
                .filter(pod ->
                        !pod.blocked() && !skipped.wasSkippedRecently(pod.ref().uid()))
                .sorted(comparing(PendingPod::created)
                        .thenComparing(pod -> pod.ref().toString()))
                .toList();
        candidates.stream().filter(PendingPod::unschedulable).forEach(pod -> schedulers.add(pod.scheduler()));
        ClaimCache.View claims = cache.claims()
                .view(candidates.stream().flatMap(SnapshotBuilder::claimKeys).collect(toSet()));
        List<PodDemand> pending = candidates.stream()
                .flatMap(pod -> skipped.attempt(() -> reference(pod.ref()), () -> demand(pod, claims)).stream())
                .toList();
        ClusterFeatures features = cache.features();
        List<ChipReservation> reservations = cache.reservations();
        return new ClusterSnapshot(
                features,
                cache.nodes(claims.allocations(), features),
                pending,
                Set.copyOf(schedulers),
                claims.lastAllocation(),
                claims.lastLoan(),
                reservations);
    }

    /** Those that wait at {@link SchedulerCache#GATE}. A later snapshot has their schedulers among its features. */
    public List<PodRef> gatedPods() {
        return cache.gatedPods();
    }

    /** The names of the DeviceClasses that can select this driver's devices. One that cannot be evaluated may. */
    public List<String> npuClasses() {
        RequestResolver resolver = cache.resolver();
        return resolver.classes().values().stream()
                .filter(resolver::mayServeNpus)
                .map(NpuClass::name)
                .sorted()
                .toList();
    }

    public static ObjectReference reference(PodRef pod) {
        return EventSpec.pod(pod.namespace(), pod.name(), pod.uid());
    }

    /** Empty if it needs no NPU, or one of its claims does not exist yet. */
    private Optional<PodDemand> demand(PendingPod pod, ClaimCache.View view) {
        List<NpuClaim> claims = claimKeys(pod)
                .flatMap(key -> Stream.ofNullable(view.claims().get(key)))
                .toList();
        return claims.size() < pod.claims().size()
                ? Optional.empty()
                : Optional.of(cache.resolver().resolve(pod, claims, new CostBudget()))
                        .filter(demand -> !demand.types().isEmpty());
    }

    private static Stream<String> claimKeys(PendingPod pod) {
        return pod.claims().stream().map(name -> pod.ref().namespace() + "/" + name);
    }
}
