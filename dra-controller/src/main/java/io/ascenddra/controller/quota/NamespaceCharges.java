package io.ascenddra.controller.quota;

import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.daemon.Pages;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Reads one namespace's claims and pods from the API server, and says what each is charged under these limits. */
record NamespaceCharges(
        KubernetesClient client,
        String namespace,
        List<QuotaLimit> limits,
        RequestResolver resolver,
        ClaimUsageCalculator calculator) {
    /** Larger than an informer's, since a request waits for the whole list. */
    private static final long PAGE = 50;

    /** {@code resolved} is the claim's demand. */
    Charge ofNewClaim(NpuClaim claim, Demand resolved) {
        return attributed(Charge.ofClaim(claim, calculator.ofResolved(resolved)), claim, this::readPod);
    }

    Charge ofAllocation(NpuClaim claim) {
        return attributed(Charge.ofAllocation(claim, calculator.of(claim)), claim, this::readPod);
    }

    /** If a template is created after its pod, the claim is charged at its creation. */
    List<Charge> ofNewPod(Pod pod) {
        Set<String> chargedByName = legacyKeysCountClaims()
                ? ClaimingPod.of(pod, limits, resolver).chargedByName().keySet()
                : Set.of();
        Map<String, Demand> claims = new HashMap<>();
        PendingPod.of(pod)
                .filter(pending -> !chargedByName.contains(NpuClaim.EXTENDED_RESOURCES))
                .ifPresent(pending -> claims.put(NpuClaim.EXTENDED_RESOURCES, resolver.extendedResources(pending)));
        for (PodResourceClaim claim : pod.getSpec().getResourceClaims()) {
            Optional.ofNullable(claim.getResourceClaimTemplateName())
                    .filter(name -> !chargedByName.contains(claim.getName()))
                    .map(name -> client.resources(ResourceClaimTemplate.class)
                            .inNamespace(namespace)
                            .withName(name)
                            .get())
                    .ifPresent(template -> claims.put(
                            claim.getName(),
                            Demand.of(template.getSpec().getSpec()).withinLimits()));
        }
        List<Charge> charges = new ArrayList<>();
        if (hasLegacyKeys()) {
            charges.add(Charge.ofLegacyResources(pod, this::isServed));
        }
        claims.forEach((name, demand) -> charges.add(Charge.ofFutureClaim(pod, name, calculator.of(demand))));
        return charges;
    }

    /** The claims are listed first, so that the pod for which a claim was made is in the second list. */
    List<Charge> stored() {
        List<NpuClaim> claims = new ArrayList<>();
        Pages.forEach(
                client.resources(ResourceClaim.class).inNamespace(namespace),
                PAGE,
                claim -> claims.add(NpuClaim.of(claim)));
        List<Charge> charges = new ArrayList<>();
        Map<String, ClaimingPod> pods = new HashMap<>();
        if (hasLegacyKeys()) {
            Pages.forEach(client.pods().inNamespace(namespace), PAGE, pod -> {
                charges.add(Charge.ofLegacyResources(pod, this::isServed));
                claiming(pod).ifPresent(found -> pods.put(pod.getMetadata().getUid(), found));
            });
        }
        for (NpuClaim claim : claims) {
            QuotaAmounts amounts = calculator.of(claim);
            charges.add(attributed(
                    Charge.ofClaim(claim, claim.isAllocated() ? amounts.plus(amounts.asAllocated()) : amounts),
                    claim,
                    pod -> Optional.ofNullable(pods.get(pod.uid()))));
        }
        return charges;
    }

    private Charge attributed(Charge charge, NpuClaim claim, Function<PodRef, Optional<ClaimingPod>> pods) {
        QuotaAmounts spare = charge.amounts().only(key -> key.endsWith(QuotaAmounts.SPARE_MEMORY));
        if (!legacyKeysCountClaims() || charge.amounts().equals(spare)) {
            return charge;
        }
        // No legacy resource stands for spare memory, so the pod is never charged for it in the claim's place.
        Charge ofPod = ClaimingPod.attribute(charge, claim, pods);
        return ofPod.with(ofPod.amounts().orMore(spare), ofPod.traits());
    }

    private boolean isServed(String resource) {
        return resolver.classServing(resource).isPresent();
    }

    private boolean hasLegacyKeys() {
        return limits.stream().anyMatch(QuotaLimit::isLegacy);
    }

    private boolean legacyKeysCountClaims() {
        return !QuotaLimit.keysForAnyRequest(limits).isEmpty();
    }

    private Optional<ClaimingPod> readPod(PodRef ref) {
        return Optional.ofNullable(client.pods()
                        .inNamespace(namespace)
                        .withName(ref.name())
                        .get())
                .filter(pod -> ref.uid().equals(pod.getMetadata().getUid()))
                .flatMap(this::claiming);
    }

    private Optional<ClaimingPod> claiming(Pod pod) {
        return Claims.hasEnded(pod) ? Optional.empty() : Optional.of(ClaimingPod.of(pod, limits, resolver));
    }
}
