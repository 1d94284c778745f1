package io.ascenddra.controller.quota;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.ascenddra.allocation.match.KnownDevices;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.cache.ObjectCache;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.daemon.RetryLaterException;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Checks new claims, new pods and new allocations against the ResourceQuotas of their namespace. */
public final class QuotaAdmission {
    private final KubernetesClient client;
    private final Settings settings;
    private final ClusterCache cache;
    private final LeaseReservationStore store;
    private final ObjectCache<NpuQuota> quotas = new ObjectCache<>();
    private final Map<String, QuotaEvaluator> evaluators = new ConcurrentHashMap<>();
    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private final Cache<String, Boolean> deleted =
            CacheBuilder.newBuilder().expireAfterWrite(Reservation.LIFE).build();

    private final Cache<PodRef, Boolean> room =
            CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(5)).build();

    /** Returns once it knows every quota. */
    public QuotaAdmission(
            KubernetesClient client,
            String driverNamespace,
            Settings settings,
            ClusterCache cache,
            SkippedObjects skipped) {
        this.client = client;
        this.settings = settings;
        this.cache = cache;
        store = new LeaseReservationStore(
                client,
                driverNamespace,
                (namespace, limits) ->
                        charges(namespace, limits, cache::knownDevices).stored());
        quotas.addListener((before, after) ->
                changed(requireNonNull(after == null ? before : after).namespace()));
        quotas.watch(
                client.resourceQuotas().inAnyNamespace(),
                quota -> NpuQuota.of(quota, settings.legacy()::mayName),
                skipped);
        cache.claims().addListener((before, after) -> {
            if (before != null && after == null) {
                Charge.endingWith(before).forEach(id -> deleted.put(id, true));
            }
            changed(requireNonNull(after == null ? before : after).namespace());
        });
    }

    /**
     * Anyone can make a claim look like a pod's, so only Kubernetes' own may take the same reservation twice.
     *
     * @param resolved the claim's demand
     */
    public void admit(
            NpuClaim claim, Demand resolved, Supplier<KnownDevices> known, boolean byKubernetes, boolean dryRun) {
        admit(claim.namespace(), known, dryRun, charges -> {
            Charge charge = charges.ofNewClaim(claim, resolved);
            return List.of(byKubernetes ? charge.asRenewal() : charge);
        });
    }

    /**
     * A claim may never have been checked, or can come to cost more than it was admitted for: its class changes, or
     * larger chips join the cluster. So each allocation is checked against the devices that the namespace holds.
     */
    public void admitAllocation(NpuClaim claim, boolean dryRun) {
        admit(claim.namespace(), cache::knownDevices, dryRun, charges -> List.of(charges.ofAllocation(claim)));
    }

    /** Whether the pod's claims could be allocated now, at the most that each could cost. The answer may be 5 s old. */
    public boolean hasRoomFor(PodInfo pod) {
        return room.asMap().computeIfAbsent(pod.ref(), ref -> {
            try {
                return refusalOf(pod).isEmpty();
            } catch (RetryLaterException e) {
                return false;
            }
        });
    }

    /** Why they could not, as of now. */
    public Optional<String> refusalOf(PodInfo pod) {
        String namespace = pod.ref().namespace();
        try {
            admit(
                    namespace,
                    cache::knownDevices,
                    true,
                    charges -> pod.claims().stream()
                            .flatMap(name -> cache.claims().get(namespace, name).stream())
                            .filter(claim -> !claim.isAllocated())
                            .map(charges::ofAllocation)
                            .toList());
            return Optional.empty();
        } catch (RefusedException e) {
            return Optional.ofNullable(e.getMessage());
        }
    }

    public void admit(Pod pod, boolean dryRun) {
        admit(pod.getMetadata().getNamespace(), cache::knownDevices, dryRun, charges -> charges.ofNewPod(pod));
    }

    /** The listener is given the namespaces whose limits or usage may have changed. */
    void onChange(Consumer<String> listener) {
        listeners.add(listener);
    }

    List<NpuQuota> in(String namespace) {
        return quotas.values().stream()
                .filter(quota -> quota.namespace().equals(namespace))
                .toList();
    }

    List<QuotaLimit> limitsIn(String namespace) {
        return in(namespace).stream()
                .flatMap(quota -> quota.limits().stream())
                .flatMap(QuotaLimit::withAllocated)
                .toList();
    }

    Set<String> limitedNamespaces() {
        return quotas.values().stream().map(NpuQuota::namespace).collect(toSet());
    }

    /** The namespaces whose allocations are refused until a quota is marked as enforced. */
    Set<String> awaitingEnforcement() {
        return quotas.values().stream()
                .filter(quota -> !quota.marked())
                .map(NpuQuota::namespace)
                .collect(toSet());
    }

    QuotaEvaluator evaluator(String namespace) {
        return evaluators.computeIfAbsent(
                namespace,
                key -> new QuotaEvaluator(namespace, store, deleted.asMap()::containsKey, InstantSource.system()));
    }

    void forget(String namespace) {
        store.close(namespace);
        evaluators.remove(namespace);
    }

    private NamespaceCharges charges(String namespace, List<QuotaLimit> limits, Supplier<KnownDevices> known) {
        return new NamespaceCharges(
                client,
                namespace,
                limits,
                cache.resolver(),
                new ClaimUsageCalculator(
                        cache.resolver(), settings, cache::node, known, QuotaLimit.keysForAnyRequest(limits)));
    }

    private void admit(
            String namespace,
            Supplier<KnownDevices> known,
            boolean dryRun,
            Function<NamespaceCharges, List<Charge>> request) {
        List<QuotaLimit> limits = limitsIn(namespace);
        if (limits.isEmpty()) {
            return;
        }
        List<Charge> limited = request.apply(charges(namespace, limits, known)).stream()
                .filter(charge -> limits.stream().anyMatch(limit -> limit.use(Stream.of(charge)) > 0))
                .toList();
        if (!limited.isEmpty()) {
            evaluator(namespace).admit(limited, dryRun, limits);
            // No watch reports a reservation whose object is never stored.
            changed(namespace);
        }
    }

    private void changed(String namespace) {
        listeners.forEach(listener -> listener.accept(namespace));
    }
}
