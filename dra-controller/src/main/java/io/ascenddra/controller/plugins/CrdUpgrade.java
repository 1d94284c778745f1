package io.ascenddra.controller.plugins;

import io.ascenddra.api.node.NpuNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;

/**
 * The chart's pre-install and pre-upgrade hook. Helm never updates a CRD from {@code crds/}, and refuses to adopt it as
 * a template. Its argument is the CRD as JSON.
 */
public final class CrdUpgrade {
    private CrdUpgrade() {}

    public static void main(String[] arguments) {
        try (KubernetesClient client = new KubernetesClientBuilder().build()) {
            CustomResourceDefinition stored = client.apiextensions()
                    .v1()
                    .customResourceDefinitions()
                    .withName(HasMetadata.getFullResourceName(NpuNode.class))
                    .get();
            // A GitOps tool runs the hook before it creates the CRD.
            if (stored != null) {
                client.resource(stored).patch(PatchContext.of(PatchType.JSON_MERGE), arguments[0]);
            }
        }
    }
}
