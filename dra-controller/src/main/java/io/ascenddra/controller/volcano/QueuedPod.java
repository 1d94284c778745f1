package io.ascenddra.controller.volcano;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.Driver;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.controller.quota.VendorResourceUsage;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a pod of Volcano that has not failed.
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
        State state,
        boolean translated,
        Map<String, Long> legacy,
        @Nullable List<String> claims) {
    enum State {
        /** It has another party's gate too, so it would hold room that it cannot use. */
        GATED_BY_OTHERS,
        GATED,
        ADMITTED,
        BOUND,
        /** It is charged nothing, but still counts as a member of its gang. */
        SUCCEEDED;

        /** Volcano removes its own gate only once that is the last. */
        static State of(Pod pod) {
            List<String> gates = Lists.transform(pod.getSpec().getSchedulingGates(), PodSchedulingGate::getName);
            if (Claims.hasEnded(pod)) {
                return SUCCEEDED;
            }
            if (!gates.contains(PodGroup.QUEUE_GATE)) {
                return pod.getSpec().getNodeName() == null ? ADMITTED : BOUND;
            }
            return gates.stream().allMatch(gate -> gate.startsWith(Driver.NAME) || gate.contains("volcano.sh/"))
                    ? GATED
                    : GATED_BY_OTHERS;
        }
    }

    static Optional<QueuedPod> of(Pod pod) {
        ObjectMeta metadata = pod.getMetadata();
        PodSpec spec = pod.getSpec();
        List<String> claims = spec.getResourceClaims().stream()
                .flatMap(claim -> Claims.nameOf(pod, claim).stream())
                .toList();
        return Optional.of(pod)
                .filter(found -> found.getStatus() == null
                        || !"Failed".equals(found.getStatus().getPhase()))
                .map(found -> new QueuedPod(
                        new PodRef(metadata.getNamespace(), metadata.getName(), metadata.getUid()),
                        Instant.parse(metadata.getCreationTimestamp()),
                        requireNonNullElse(spec.getPriority(), 0),
                        Optional.ofNullable(metadata.getAnnotations().get(PodInfo.VOLCANO_GROUP))
                                .map(name -> metadata.getNamespace() + "/" + name)
                                .orElse(null),
                        metadata.getAnnotations().getOrDefault("volcano.sh/task-spec", ""),
                        State.of(pod),
                        metadata.getLabels().containsKey(TranslationMetadata.LABEL),
                        VendorResourceUsage.requested(pod),
                        claims.size() == spec.getResourceClaims().size() ? claims : null));
    }

    QueuedPod admitted() {
        return new QueuedPod(ref, created, priority, group, task, State.ADMITTED, translated, legacy, claims);
    }

    boolean isGated() {
        return state == State.GATED || state == State.GATED_BY_OTHERS;
    }

    boolean isCharged() {
        return state == State.ADMITTED || state == State.BOUND;
    }

    boolean asksForDevices() {
        return !legacy.isEmpty() || claims == null || !claims.isEmpty();
    }
}
