package io.ascenddra.daemon;

import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.policy.v1.EvictionBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;

/** Calls the Eviction API, which respects PodDisruptionBudgets. */
public record Evictions(KubernetesClient client) {
    /** False if a budget forbids it. The UID keeps it from evicting a later pod of the same name. */
    public boolean evict(String namespace, String name, String uid, boolean dryRun) {
        return client.pods()
                .inNamespace(namespace)
                .withName(name)
                .evict(new EvictionBuilder()
                        .withNewMetadata()
                        .withNamespace(namespace)
                        .withName(name)
                        .endMetadata()
                        .withDeleteOptions(new DeleteOptionsBuilder()
                                .withDryRun(dryRun ? List.of("All") : List.of())
                                .withNewPreconditions()
                                .withUid(uid)
                                .endPreconditions()
                                .build())
                        .build());
    }
}
