package io.ascenddra.daemon;

import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;

/** Removes the scheduling gates that admission has added. */
public record SchedulingGates(KubernetesClient client) {
    /** The UID keeps it from changing a later pod of the same name. */
    public void remove(String namespace, String name, String uid, String gate) {
        Map<String, Object> patch = Map.of(
                "metadata", Map.of("uid", uid),
                "spec", Map.of("schedulingGates", List.of(Map.of("name", gate, "$patch", "delete"))));
        client.resource(new PodBuilder()
                        .withNewMetadata()
                        .withNamespace(namespace)
                        .withName(name)
                        .endMetadata()
                        .build())
                .patch(
                        PatchContext.of(PatchType.STRATEGIC_MERGE),
                        client.getKubernetesSerialization().asJson(patch));
    }
}
