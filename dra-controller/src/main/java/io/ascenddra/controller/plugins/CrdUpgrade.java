package io.ascenddra.controller.plugins;

import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;

/** The chart's hook for the CRDs that Helm does not own, and so does not update. Each argument is one as JSON. */
public final class CrdUpgrade {
    private CrdUpgrade() {}

    public static void main(String[] arguments) {
        try (KubernetesClient client = new KubernetesClientBuilder().build()) {
            for (String json : arguments) {
                client.resource(client.getKubernetesSerialization().unmarshal(json, CustomResourceDefinition.class))
                        .patch(PatchContext.of(PatchType.JSON_MERGE), json);
            }
        }
    }
}
