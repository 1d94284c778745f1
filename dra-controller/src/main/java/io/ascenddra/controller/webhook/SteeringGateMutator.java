package io.ascenddra.controller.webhook;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.controller.cache.SchedulerCache;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.function.BooleanSupplier;
import tools.jackson.databind.JsonNode;

/**
 * Gates a pod that names another scheduler, whose allocator could overbook a chip while steering is off. The pod turns
 * steering on, and the leader then removes the gate. The chart sends pods only with {@code steering: auto}.
 */
record SteeringGateMutator(KubernetesClient client, RequestResolver resolver, BooleanSupplier steeringMayBeOff) {
    AdmissionResult pod(AdmissionRequest request) {
        PodSpec pod = request.objectAs(Pod.class).getSpec();
        PodClaims claims = new PodClaims(client, resolver, request.namespace(), pod);
        if (!steeringMayBeOff.getAsBoolean()
                || PendingPod.DEFAULT_SCHEDULER.equals(
                        requireNonNullElse(pod.getSchedulerName(), PendingPod.DEFAULT_SCHEDULER))
                || pod.getSchedulingGates().stream().anyMatch(gate -> SchedulerCache.GATE.equals(gate.getName()))
                || PodClaims.containersOf(pod).stream().noneMatch(claims::mayGetNpus)) {
            return AdmissionResult.ALLOWED;
        }
        JsonNode gated = request.object().deepCopy();
        gated.withObject("/spec")
                .withArrayProperty("schedulingGates")
                .addObject()
                .put("name", SchedulerCache.GATE);
        return new AdmissionResult(gated, List.of());
    }
}
