package io.ascenddra.controller.quota;

import static java.util.stream.Collectors.toSet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.daemon.Informers;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Holds new claims and pods to the ResourceQuotas of their namespace. */
public final class QuotaAdmission {
    private final KubernetesClient client;
    private final Supplier<ClaimUsageCalculator> prices;
    private final Predicate<String> legacyNames;
    private final LeaseReservationStore books;
    private final SharedIndexInformer<ResourceQuota> quotas;
    private final Map<String, QuotaEvaluator> tellers = new ConcurrentHashMap<>();
    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private final Cache<String, Boolean> deleted =
            CacheBuilder.newBuilder().expireAfterWrite(Reservation.LIFE).build();

    /** Returns once it knows every quota. {@code home} is the driver's namespace. */
    public QuotaAdmission(
            KubernetesClient client,
            String home,
            Supplier<ClaimUsageCalculator> prices,
            Predicate<String> legacyNames) {
        this.client = client;
        this.prices = prices;
        this.legacyNames = legacyNames;
        books = new LeaseReservationStore(client, home, prices);
        quotas = Informers.start(
                client.resourceQuotas().inAnyNamespace(),
                (quota, gone) -> announce(quota.getMetadata().getNamespace()));
    }

    /** Anyone can make a claim look like a pod's, so only Kubernetes' own may take the same reservation twice. */
    public void admit(ResourceClaim claim, boolean byKubernetes, boolean dryRun) {
        String namespace = claim.getMetadata().getNamespace();
        List<QuotaLimit> limits = limitsIn(namespace);
        if (!limits.stream().allMatch(QuotaLimit::isLegacy)) {
            Charge charge = Charge.ofClaim(claim, prices.get().of(claim.getSpec()));
            admit(namespace, List.of(byKubernetes ? charge.asRenewal() : charge), dryRun, limits);
        }
    }

    public void admit(Pod pod, boolean dryRun) {
        String namespace = pod.getMetadata().getNamespace();
        List<QuotaLimit> limits = limitsIn(namespace);
        List<Charge> charges = new ArrayList<>();
        if (limits.stream().anyMatch(QuotaLimit::isLegacy)) {
            charges.add(Charge.ofLegacyResources(pod));
        }
        if (!limits.stream().allMatch(QuotaLimit::isLegacy)) {
            ClaimUsageCalculator current = prices.get();
            // A template that comes later than its pod is charged when the claim is made from it.
            pod.getSpec()
                    .getResourceClaims()
                    .forEach(part -> Optional.ofNullable(part.getResourceClaimTemplateName())
                            .map(name -> client.resources(ResourceClaimTemplate.class)
                                    .inNamespace(namespace)
                                    .withName(name)
                                    .get())
                            .ifPresent(template -> charges.add(Charge.ofFutureClaim(
                                    pod,
                                    part.getName(),
                                    current.of(template.getSpec().getSpec())))));
        }
        admit(namespace, charges, dryRun, limits);
    }

    /** To be told of every change to a claim. */
    public void noteClaim(ResourceClaim claim, boolean gone) {
        if (gone) {
            Stream.concat(
                            Charge.ofClaim(claim, QuotaAmounts.NONE).settles(),
                            Claims.owningPod(claim).map(pod -> pod.getUid()).stream())
                    .forEach(id -> deleted.put(id, true));
        }
        announce(claim.getMetadata().getNamespace());
    }

    /** The listener is given the namespaces whose limits or use may have changed. */
    void onChange(Consumer<String> listener) {
        listeners.add(listener);
    }

    List<ResourceQuota> in(String namespace) {
        return quotas.getIndexer().byIndex("namespace", namespace);
    }

    List<QuotaLimit> limitsOf(ResourceQuota quota) {
        return QuotaLimit.of(quota, legacyNames);
    }

    List<QuotaLimit> limitsIn(String namespace) {
        return in(namespace).stream().flatMap(quota -> limitsOf(quota).stream()).toList();
    }

    Set<String> limitedNamespaces() {
        return quotas.getStore().list().stream()
                .filter(quota -> !limitsOf(quota).isEmpty())
                .map(quota -> quota.getMetadata().getNamespace())
                .collect(toSet());
    }

    QuotaEvaluator teller(String namespace) {
        return tellers.computeIfAbsent(
                namespace,
                key -> new QuotaEvaluator(namespace, books, deleted.asMap()::containsKey, InstantSource.system()));
    }

    void forget(String namespace) {
        books.close(namespace);
        tellers.remove(namespace);
    }

    private void admit(String namespace, List<Charge> charges, boolean dryRun, List<QuotaLimit> limits) {
        List<Charge> limited = charges.stream()
                .filter(charge -> limits.stream().anyMatch(limit -> limit.use(Stream.of(charge)) > 0))
                .toList();
        if (!limited.isEmpty()) {
            teller(namespace).admit(limited, dryRun, limits);
        }
    }

    private void announce(String namespace) {
        listeners.forEach(listener -> listener.accept(namespace));
    }
}
