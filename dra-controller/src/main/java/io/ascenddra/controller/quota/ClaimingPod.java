package io.ascenddra.controller.quota;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.Capacity;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a legacy quota key needs to know of a pod, to count the pod's claims.
 *
 * @param traits by which a quota's scopes select
 * @param claims the name of each ResourceClaim that is known so far, by the pod's name for it
 * @param chargedByName the pod's names for the claims that stand for a resource which the namespace's quotas limit. The
 *     pod is charged for that resource, so the claim is not charged again
 */
record ClaimingPod(Map<String, String> traits, Map<String, String> claims, Set<String> chargedByName) {
    static ClaimingPod of(Pod pod, List<QuotaLimit> limits, RequestResolver resolver) {
        Map<String, String> traits = QuotaScopes.traitsOf(pod);
        Predicate<Map<String, Long>> isLimited = resources -> {
            QuotaAmounts amounts = new QuotaAmounts(VendorResourceUsage.byKey(resources));
            return limits.stream()
                    .anyMatch(limit ->
                            amounts.get(limit.key()) > 0 && limit.scopes().include(traits));
        };
        Map<String, String> claims = new HashMap<>();
        pod.getSpec()
                .getResourceClaims()
                .forEach(claim -> Claims.nameOf(pod, claim).ifPresent(name -> claims.put(claim.getName(), name)));
        Optional.ofNullable(pod.getStatus())
                .map(status -> status.getExtendedResourceClaimStatus())
                .ifPresent(status -> claims.put(NpuClaim.EXTENDED_RESOURCES, status.getResourceClaimName()));
        Map<String, Map<String, Long>> translated = VendorResourceUsage.translated(pod);
        Map<String, Boolean> byName = new HashMap<>();
        for (Container container : Iterables.concat(
                pod.getSpec().getInitContainers(), pod.getSpec().getContainers())) {
            ResourceRequirements resources = requireNonNullElse(container.getResources(), new ResourceRequirements());
            boolean limited = isLimited.test(translated.getOrDefault(container.getName(), Map.of()));
            for (int i = 0; i < resources.getClaims().size(); i++) {
                // Translation adds its claim after those that the container had.
                boolean last = i == resources.getClaims().size() - 1;
                byName.merge(resources.getClaims().get(i).getName(), limited && last, Boolean::logicalAnd);
            }
            Capacity.amounts(resources.getLimits()).forEach((name, amount) -> {
                if (amount > 0 && resolver.classServing(name).isPresent()) {
                    byName.merge(
                            NpuClaim.EXTENDED_RESOURCES, isLimited.test(Map.of(name, amount)), Boolean::logicalAnd);
                }
            });
        }
        return new ClaimingPod(
                traits,
                claims,
                Set.copyOf(Maps.filterValues(byName, Boolean::booleanValue).keySet()));
    }

    /**
     * Gives a claim's charge the scopes of its pod, or cancels it if that pod is charged instead or has ended.
     *
     * @param pods finds a pod that has not ended
     */
    static Charge attribute(Charge charge, NpuClaim claim, Function<PodRef, Optional<ClaimingPod>> pods) {
        Optional<NpuClaim.Owner> owner = Optional.ofNullable(claim.owner())
                .filter(found -> !claim.isAllocated() || claim.reservedFor().equals(List.of(found.pod())));
        if (owner.isEmpty()) {
            return claim.reservedFor().stream()
                    .flatMap(pod -> pods.apply(pod).stream())
                    .findFirst()
                    .map(pod -> charge.with(charge.amounts(), pod.traits))
                    .orElse(charge);
        }
        return pods.apply(owner.get().pod())
                .filter(pod -> !pod.isChargedFor(claim.name(), owner.get().podClaim()))
                .map(pod -> charge.with(charge.amounts(), pod.traits))
                .orElseGet(() -> charge.with(QuotaAmounts.NONE, Map.of()));
    }

    /** Anyone can write a claim's owner, so only the pod's own list shows which of its claims this one is. */
    private boolean isChargedFor(String claim, @Nullable String podClaim) {
        if (podClaim == null || !chargedByName.contains(podClaim)) {
            return false;
        }
        return claims.containsKey(podClaim) ? claim.equals(claims.get(podClaim)) : !claims.containsValue(claim);
    }
}
