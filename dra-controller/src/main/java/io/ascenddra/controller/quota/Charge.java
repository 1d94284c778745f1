package io.ascenddra.controller.quota;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one object, or one part of a pod, counts for.
 *
 * @param id by UID
 * @param slot by name. Of two objects with one name only one can be stored, so a request that is sent again counts once
 * @param replaces for a claim that was made for a pod, the id of that part of the pod
 * @param traits of a pod, by which a quota's scopes select
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Charge(String id, String slot, @Nullable String replaces, Amounts amounts, Map<String, String> traits) {
    private static final String POD_CLAIM_NAME = "resource.kubernetes.io/pod-claim-name";

    static Charge ofClaim(ResourceClaim claim, Amounts amounts) {
        String part = claim.getMetadata().getAnnotations().get(POD_CLAIM_NAME);
        String replaces = Claims.owningPod(claim)
                .filter(pod -> part != null)
                .map(pod -> pod.getUid() + "/" + part)
                .orElse(null);
        return new Charge(
                claim.getMetadata().getUid(), "claim/" + claim.getMetadata().getName(), replaces, amounts, Map.of());
    }

    /** For a claim that Kubernetes has yet to make from a template, so that the pod is refused instead of left waiting. */
    static Charge ofFutureClaim(Pod pod, String part, Amounts amounts) {
        return new Charge(pod.getMetadata().getUid() + "/" + part, slotOf(pod) + "/" + part, null, amounts, Map.of());
    }

    static Charge ofLegacyResources(Pod pod) {
        return new Charge(pod.getMetadata().getUid(), slotOf(pod), null, LegacyAmounts.of(pod), Scopes.traitsOf(pod));
    }

    /** The ids whose reservations end once this one is held. */
    Stream<String> settles() {
        return Stream.concat(Stream.of(id), Stream.ofNullable(replaces));
    }

    private static String slotOf(Pod pod) {
        return "pod/" + pod.getMetadata().getName();
    }
}
