package io.ascenddra.controller.quota;

import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What one object, or one part of a pod, counts for.
 *
 * @param slot by name. Of two objects with one name only one can be stored, so a request that is sent again counts once
 * @param replaces for a claim that was made for a pod, the ids of that part of the pod: by its UID, then by its name
 * @param traits of a pod, by which a quota's scopes select
 */
record Charge(String id, String slot, List<String> replaces, QuotaAmounts amounts, Map<String, String> traits) {
    private static final String POD_CLAIM_NAME = "resource.kubernetes.io/pod-claim-name";

    static Charge ofClaim(ResourceClaim claim, QuotaAmounts amounts) {
        String part = claim.getMetadata().getAnnotations().get(POD_CLAIM_NAME);
        List<String> replaces = Claims.owningPod(claim)
                .filter(pod -> part != null)
                .map(pod -> List.of(
                        pod.getUid() + "/" + part,
                        claim.getMetadata().getNamespace() + "/" + pod.getName() + "/" + part))
                .orElse(List.of());
        return new Charge(
                claim.getMetadata().getUid(), "claim/" + claim.getMetadata().getName(), replaces, amounts, Map.of());
    }

    /**
     * For a claim that Kubernetes has yet to make from a template, so that the pod is refused instead of left waiting. It
     * goes by name, to be the same for each try at the pod. If a namesake's claim ends it early, its own is still checked.
     */
    static Charge ofFutureClaim(Pod pod, String part, QuotaAmounts amounts) {
        String id = Claims.key(pod) + "/" + part;
        return new Charge(id, id, List.of(), amounts, Map.of());
    }

    static Charge ofLegacyResources(Pod pod) {
        return new Charge(
                pod.getMetadata().getUid(),
                "pod/" + pod.getMetadata().getName(),
                List.of(),
                VendorResourceUsage.of(pod),
                QuotaScopes.traitsOf(pod));
    }

    /** Kubernetes tries a pod's claim again under a new name, so its tries are reserved as that part of the pod. */
    Charge asRenewal() {
        return replaces.isEmpty() ? this : new Charge(replaces.get(0), replaces.get(0), replaces, amounts, traits);
    }

    /** The ids whose reservations end once this one is held. */
    Stream<String> settles() {
        return Stream.concat(Stream.of(id), replaces.stream());
    }
}
