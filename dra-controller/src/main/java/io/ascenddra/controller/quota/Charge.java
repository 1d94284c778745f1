package io.ascenddra.controller.quota;

import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What one object, or one of a pod's claims, adds to a namespace's usage.
 *
 * @param slot by name. Of two objects with one name only one can be stored, so a request that is sent again counts once
 * @param replaces for a claim that was made for a pod, the ids of that claim of the pod: by its UID, then by its name
 * @param traits of a pod, by which a quota's scopes select
 */
record Charge(String id, String slot, List<String> replaces, QuotaAmounts amounts, Map<String, String> traits) {
    /** An allocated claim also ends the reservation of its allocation. */
    static Charge ofClaim(NpuClaim claim, QuotaAmounts amounts) {
        List<String> replaces = new ArrayList<>();
        NpuClaim.Owner owner = claim.owner();
        if (owner != null && owner.podClaim() != null) {
            replaces.add(owner.pod().uid() + "/" + owner.podClaim());
            replaces.add(owner.pod() + "/" + owner.podClaim());
        }
        if (claim.isAllocated()) {
            replaces.add(allocationId(claim));
        }
        return new Charge(claim.uid(), "claim/" + claim.name(), List.copyOf(replaces), amounts, Map.of());
    }

    /** For the devices that a scheduler is about to write into the claim. */
    static Charge ofAllocation(NpuClaim claim, QuotaAmounts devices) {
        return new Charge(allocationId(claim), "claim/" + claim.name(), List.of(), devices.asAllocated(), Map.of());
    }

    /** The ids whose reservations end when the claim is deleted. */
    static Stream<String> endingWith(NpuClaim claim) {
        return Stream.concat(
                ofClaim(claim, QuotaAmounts.NONE).settles(),
                Stream.concat(
                        Stream.of(allocationId(claim)),
                        Stream.ofNullable(claim.owner())
                                .map(owner -> owner.pod().uid())));
    }

    private static String allocationId(NpuClaim claim) {
        return claim.uid() + ":allocation";
    }

    /**
     * For a claim that Kubernetes has yet to create from a template, so that the pod is refused instead of left
     * Pending. It is keyed by name, so that a retried pod counts once. If the claim of another pod with that name ends
     * the reservation early, this pod's claim is still checked when it is created.
     */
    static Charge ofFutureClaim(Pod pod, String part, QuotaAmounts amounts) {
        String id = Claims.key(pod) + "/" + part;
        return new Charge(id, id, List.of(), amounts, QuotaScopes.traitsOf(pod));
    }

    /**
     * What the pod gets from a device plugin has no further check, so it counts as allocated at once.
     *
     * @param isServed whether a DeviceClass serves an extended resource
     */
    static Charge ofLegacyResources(Pod pod, Predicate<String> isServed) {
        return new Charge(
                pod.getMetadata().getUid(),
                "pod/" + pod.getMetadata().getName(),
                List.of(),
                VendorResourceUsage.of(pod)
                        .plus(VendorResourceUsage.fromDevicePlugins(pod, isServed)
                                .asAllocated()),
                QuotaScopes.traitsOf(pod));
    }

    Charge with(QuotaAmounts newAmounts, Map<String, String> newTraits) {
        return new Charge(id, slot, replaces, newAmounts, newTraits);
    }

    /** Kubernetes retries a pod's claim under a new name, so every try uses the reservation of the pod's claim. */
    Charge asRenewal() {
        return replaces.isEmpty() ? this : new Charge(replaces.get(0), replaces.get(0), replaces, amounts, traits);
    }

    /** The ids whose reservations end once this one is held. */
    Stream<String> settles() {
        return Stream.concat(Stream.of(id), replaces.stream());
    }
}
