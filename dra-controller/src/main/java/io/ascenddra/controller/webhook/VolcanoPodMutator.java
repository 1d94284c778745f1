package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.translation.pod.PodSpecCleanup;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Keeps a pod that gets NPUs from Volcano in its gang, and within its Queue. */
record VolcanoPodMutator(KubernetesClient client, RequestResolver resolver) {
    /** For a pod with claims of its own. */
    AdmissionResult pod(AdmissionRequest request) {
        PodSpec spec = request.objectAs(Pod.class).getSpec();
        PodClaims claims = new PodClaims(client, resolver, request.namespace(), spec);
        if (PodClaims.containersOf(spec).stream().noneMatch(claims::mayGetNpus)) {
            return AdmissionResult.ALLOWED;
        }
        ObjectNode pod = (ObjectNode) request.object().deepCopy();
        prepare(pod);
        return new AdmissionResult(pod, List.of());
    }

    /** Changes only a pod that Volcano has yet to schedule. */
    static void prepare(ObjectNode pod) {
        PodSpecCleanup.keepInVolcanoGang(pod);
        gate(pod);
    }

    static void gate(ObjectNode pod) {
        if (pod.at("/spec/schedulerName").asString("").equals(PodSpecCleanup.VOLCANO)
                && pod.at("/spec/nodeName").asString("").isEmpty()
                && !pod.at("/spec/schedulingGates").findValuesAsString("name").contains(PodGroup.QUEUE_GATE)) {
            pod.withObject("/spec")
                    .withArrayProperty("schedulingGates")
                    .addObject()
                    .put("name", PodGroup.QUEUE_GATE);
        }
    }
}
