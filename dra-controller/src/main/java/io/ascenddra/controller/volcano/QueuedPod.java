package io.ascenddra.controller.volcano;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.controller.quota.VendorResourceUsage;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a pod of Volcano that has not ended.
 *
 * @param group its PodGroup's {@code namespace/name}; null until Volcano has made one
 * @param legacy the other vendors' resources that it names, or named before translation
 * @param claims null until each has been made from its template
 */
record QueuedPod(
        PodRef ref,
        Instant created,
        int priority,
        @Nullable String group,
        String task,
        boolean gated,
        Map<String, Long> legacy,
        @Nullable List<String> claims) {
    static Optional<QueuedPod> of(Pod pod) {
        ObjectMeta metadata = pod.getMetadata();
        PodSpec spec = pod.getSpec();
        List<String> claims = spec.getResourceClaims().stream()
                .flatMap(claim -> Claims.nameOf(pod, claim).stream())
                .toList();
        return Optional.of(pod)
                .filter(found -> !Claims.hasEnded(found))
                .map(found -> new QueuedPod(
                        new PodRef(metadata.getNamespace(), metadata.getName(), metadata.getUid()),
                        Instant.parse(metadata.getCreationTimestamp()),
                        requireNonNullElse(spec.getPriority(), 0),
                        Optional.ofNullable(metadata.getAnnotations().get(PodInfo.VOLCANO_GROUP))
                                .map(name -> metadata.getNamespace() + "/" + name)
                                .orElse(null),
                        metadata.getAnnotations().getOrDefault("volcano.sh/task-spec", ""),
                        spec.getSchedulingGates().stream().anyMatch(gate -> QueueGate.NAME.equals(gate.getName())),
                        VendorResourceUsage.requested(pod),
                        claims.size() == spec.getResourceClaims().size() ? claims : null));
    }

    QueuedPod admitted() {
        return new QueuedPod(ref, created, priority, group, task, false, legacy, claims);
    }
}
