package io.ascenddra.controller.quota;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a legacy quota key needs to know of a pod, to count the pod's claims.
 *
 * @param traits by which a quota's scopes select
 * @param claims the name of each ResourceClaim that is known so far, by the pod's name for it
 * @param chargedByName the quota keys of each claim that stands for a resource which the namespace's quotas limit, by the
 *     pod's name for it. The pod is charged for that resource, so the claim is charged only for what it is allocated
 */
record ClaimingPod(Map<String, String> traits, Map<String, String> claims, Map<String, Set<String>> chargedByName) {
    static ClaimingPod of(Pod pod, List<QuotaLimit> limits, RequestResolver resolver) {
        Map<String, String> traits = QuotaScopes.traitsOf(pod);
        Function<Map<String, Long>, Set<String>> limitedKeys = resources -> {
            QuotaAmounts amounts = new QuotaAmounts(VendorResourceUsage.byKey(resources));
            return limits.stream()
                    .filter(limit ->
                            amounts.get(limit.key()) > 0 && limit.scopes().include(traits))
                    .map(QuotaLimit::key)
                    .collect(toSet());
        };
        Map<String, String> claims = new HashMap<>();
        pod.getSpec()
                .getResourceClaims()
                .forEach(claim -> Claims.nameOf(pod, claim).ifPresent(name -> claims.put(claim.getName(), name)));
        Optional.ofNullable(pod.getStatus())
                .map(status -> status.getExtendedResourceClaimStatus())
                .ifPresent(status -> claims.put(NpuClaim.EXTENDED_RESOURCES, status.getResourceClaimName()));
        Map<String, Map<String, Long>> translated = VendorResourceUsage.translated(pod);
        Map<String, Set<String>> byName = new HashMap<>();
        for (Container container : Iterables.concat(
                pod.getSpec().getInitContainers(), pod.getSpec().getContainers())) {
            ResourceRequirements resources = requireNonNullElse(container.getResources(), new ResourceRequirements());
            Set<String> keys = limitedKeys.apply(translated.getOrDefault(container.getName(), Map.of()));
            for (int i = 0; i < resources.getClaims().size(); i++) {
                // Translation adds its claim after those that the container had.
                boolean last = i == resources.getClaims().size() - 1;
                byName.merge(resources.getClaims().get(i).getName(), last ? keys : Set.of(), ClaimingPod::ofBoth);
            }
            Capacity.amounts(resources.getLimits()).forEach((name, amount) -> {
                if (amount > 0 && resolver.classServing(name).isPresent()) {
                    byName.merge(
                            NpuClaim.EXTENDED_RESOURCES, limitedKeys.apply(Map.of(name, amount)), ClaimingPod::ofBoth);
                }
            });
        }
        return new ClaimingPod(traits, claims, Map.copyOf(Maps.filterValues(byName, keys -> !keys.isEmpty())));
    }

    /** A claim with two uses is charged by name only if both are. */
    private static Set<String> ofBoth(Set<String> first, Set<String> second) {
        return first.isEmpty() || second.isEmpty()
                ? Set.of()
                : Sets.union(first, second).immutableCopy();
    }

    /**
     * Gives a claim's charge the scopes of its pod, reduces it if that pod is charged instead, and cancels it if the pod has ended.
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
                .map(pod -> charge.with(
                        pod.remainder(charge.amounts(), claim, owner.get().podClaim()), pod.traits))
                .orElseGet(() -> charge.with(QuotaAmounts.NONE, Map.of()));
    }

    /** A tenant can replace the claim or its template, so the devices that it gets count, whatever the pod named. */
    private QuotaAmounts remainder(QuotaAmounts amounts, NpuClaim claim, @Nullable String podClaim) {
        if (podClaim == null
                || !chargedByName.containsKey(podClaim)
                || !hasClaim(claim.name(), podClaim)
                || mixesKinds(claim)) {
            return amounts;
        }
        Set<String> named = chargedByName.get(podClaim).stream()
                .map(QuotaAmounts.ALLOCATED::concat)
                .collect(toSet());
        QuotaAmounts underTheseNames = amounts.only(named::contains);
        return underTheseNames.equals(QuotaAmounts.NONE)
                ? amounts.only(key -> key.startsWith(QuotaAmounts.ALLOCATED))
                : underTheseNames;
    }

    /** No legacy resource stands for such a claim. */
    private static boolean mixesKinds(NpuClaim claim) {
        return claim.devices().stream()
                        .map(AllocatedDevice::device)
                        .map(device -> device instanceof DeviceName.Partition vnpu
                                ? vnpu.template()
                                : device.getClass().getName())
                        .distinct()
                        .count()
                > 1;
    }

    /** Anyone can write a claim's owner, so only the pod's own list shows which of its claims this one is. */
    private boolean hasClaim(String claim, String podClaim) {
        return claims.containsKey(podClaim) ? claim.equals(claims.get(podClaim)) : !claims.containsValue(claim);
    }
}
