package io.ascenddra.controller.quota;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.cache.ObjectCache;
import io.ascenddra.controller.cache.SkippedObjects;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Checks new claims, new pods and new allocations against the ResourceQuotas of their namespace. */
public final class QuotaAdmission {
    private final KubernetesClient client;
    private final RequestResolver resolver;
    private final Supplier<ClaimUsageCalculator> calculators;
    private final LeaseReservationStore store;
    private final ObjectCache<NpuQuota> quotas = new ObjectCache<>();
    private final Map<String, QuotaEvaluator> evaluators = new ConcurrentHashMap<>();
    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private final Cache<String, Boolean> deleted =
            CacheBuilder.newBuilder().expireAfterWrite(Reservation.LIFE).build();

    /** Returns once it knows every quota. */
    public QuotaAdmission(
            KubernetesClient client,
            String driverNamespace,
            Settings settings,
            ClusterCache cache,
            SkippedObjects skipped) {
        this.client = client;
        resolver = cache.resolver();
        calculators =
                () -> new ClaimUsageCalculator(cache.resolver(), settings.catalog(), cache::node, cache::knownDevices);
        store = new LeaseReservationStore(client, driverNamespace, calculators);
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

    /** Anyone can make a claim look like a pod's, so only Kubernetes' own may take the same reservation twice. */
    public void admit(NpuClaim claim, boolean byKubernetes, boolean dryRun) {
        List<QuotaLimit> limits = limitsIn(claim.namespace());
        if (limitsClaims(limits)) {
            Charge charge = Charge.ofClaim(claim, calculators.get().of(claim.demand()));
            admit(claim.namespace(), List.of(byKubernetes ? charge.asRenewal() : charge), dryRun, limits);
        }
    }

    /**
     * A claim can come to cost more than it was admitted for: its class or its owner changes, or larger chips join the
     * cluster. So the devices that a namespace holds are checked against its limits again at each allocation.
     */
    public void admitAllocation(NpuClaim claim, boolean dryRun) {
        List<QuotaLimit> limits = limitsIn(claim.namespace());
        if (limitsClaims(limits)) {
            admit(
                    claim.namespace(),
                    List.of(Charge.ofAllocation(claim, calculators.get().allocatedTo(claim))),
                    dryRun,
                    limits);
        }
    }

    public void admit(Pod pod, boolean dryRun) {
        String namespace = pod.getMetadata().getNamespace();
        List<QuotaLimit> limits = limitsIn(namespace);
        List<Charge> charges = new ArrayList<>();
        if (limits.stream().anyMatch(QuotaLimit::isLegacy)) {
            charges.add(Charge.ofLegacyResources(pod));
        }
        if (limitsClaims(limits)) {
            ClaimUsageCalculator calculator = calculators.get();
            futureClaims(pod)
                    .forEach((name, demand) -> charges.add(Charge.ofFutureClaim(pod, name, calculator.of(demand))));
        }
        admit(namespace, charges, dryRun, limits);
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

    QuotaEvaluator evaluator(String namespace) {
        return evaluators.computeIfAbsent(
                namespace,
                key -> new QuotaEvaluator(namespace, store, deleted.asMap()::containsKey, InstantSource.system()));
    }

    void forget(String namespace) {
        store.close(namespace);
        evaluators.remove(namespace);
    }

    /**
     * Keyed by the pod's name for each claim. If a template is created after its pod, the claim is charged at its
     * creation.
     */
    private Map<String, Demand> futureClaims(Pod pod) {
        Map<String, Demand> claims = new HashMap<>();
        PendingPod.of(pod)
                .ifPresent(pending -> claims.put(NpuClaim.EXTENDED_RESOURCES, resolver.extendedResources(pending)));
        for (PodResourceClaim claim : pod.getSpec().getResourceClaims()) {
            Optional.ofNullable(claim.getResourceClaimTemplateName())
                    .map(name -> client.resources(ResourceClaimTemplate.class)
                            .inNamespace(pod.getMetadata().getNamespace())
                            .withName(name)
                            .get())
                    .ifPresent(template -> claims.put(
                            claim.getName(),
                            Demand.of(template.getSpec().getSpec()).withinLimits()));
        }
        return claims;
    }

    private void admit(String namespace, List<Charge> charges, boolean dryRun, List<QuotaLimit> limits) {
        List<Charge> limited = charges.stream()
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

    private static boolean limitsClaims(List<QuotaLimit> limits) {
        return !limits.stream().allMatch(QuotaLimit::isLegacy);
    }
}
