package io.ascenddra.allocation.request;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.claim.PodTotals;
import io.ascenddra.api.device.Capacity;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What is kept of a pod that has no node yet.
 *
 * @param claims the names of its ResourceClaims
 * @param extendedResources by name, unless the scheduler has made a claim of them already
 * @param blocked whether no scheduler will try it now: it is gated, is being deleted, or lacks a claim from a template
 * @param unschedulable whether a scheduler has tried it and failed, at any time
 */
public record PendingPod(
        PodRef ref,
        Instant created,
        String scheduler,
        List<String> claims,
        Map<String, Long> extendedResources,
        NodeConstraints nodes,
        Packing packing,
        boolean blocked,
        boolean unschedulable) {
    public static final String DEFAULT_SCHEDULER = "default-scheduler";

    /** The most claims and extended resources of one pod, together. */
    public static final int MAX_CLAIMS = 256;

    /** Empty if it cannot be asking for a device. Throws a {@link RefusedException} if it is too large to keep. */
    public static Optional<PendingPod> of(Pod pod) {
        PodSpec spec = pod.getSpec();
        PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
        Optional<String> extendedClaim =
                Optional.ofNullable(status.getExtendedResourceClaimStatus()).map(found -> found.getResourceClaimName());
        Map<String, Long> extended = extendedResources(spec);
        int size = spec.getResourceClaims().size() + extended.size();
        if (size == 0) {
            return Optional.empty();
        }
        if (size > MAX_CLAIMS) {
            throw new RefusedException(
                    "it has %d claims and extended resources, and the limit is %d; split it into several pods"
                            .formatted(size, MAX_CLAIMS));
        }
        List<String> claims = spec.getResourceClaims().stream()
                .flatMap(claim -> Claims.nameOf(pod, claim).stream())
                .toList();
        ObjectMeta metadata = pod.getMetadata();
        return Optional.of(new PendingPod(
                new PodRef(metadata.getNamespace(), metadata.getName(), metadata.getUid()),
                Optional.ofNullable(metadata.getCreationTimestamp())
                        .map(Instant::parse)
                        .orElse(Instant.EPOCH),
                requireNonNullElse(spec.getSchedulerName(), DEFAULT_SCHEDULER),
                Stream.concat(claims.stream(), extendedClaim.stream())
                        .distinct()
                        .toList(),
                extendedClaim.isPresent() ? Map.of() : extended,
                NodeConstraints.of(spec),
                Packing.of(metadata.getAnnotations()),
                claims.size() < spec.getResourceClaims().size()
                        || !spec.getSchedulingGates().isEmpty()
                        || pod.isMarkedForDeletion(),
                status.getConditions().stream()
                        .anyMatch(condition -> "PodScheduled".equals(condition.getType())
                                && "False".equals(condition.getStatus())
                                // The API server writes this one itself.
                                && !"SchedulingGated".equals(condition.getReason()))));
    }

    /** An extended resource has a domain, and its request must equal its limit. */
    private static Map<String, Long> extendedResources(PodSpec pod) {
        Map<String, Long> amounts = PodTotals.peak(
                pod,
                container -> container.getResources() == null
                        ? Map.of()
                        : Capacity.amounts(container.getResources().getLimits()));
        amounts.entrySet().removeIf(amount -> !amount.getKey().contains("/") || amount.getValue() <= 0);
        return amounts;
    }
}
