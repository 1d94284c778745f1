package io.ascenddra.plugin.claims;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Optional;

/** Reads live, because a cache could lack an allocation that the kubelet has already seen. */
public record ApiServer(KubernetesClient client) implements Lookup {
    @Override
    public Optional<ResourceClaim> claim(String namespace, String name) {
        return Optional.ofNullable(client.resources(ResourceClaim.class)
                .inNamespace(namespace)
                .withName(name)
                .get());
    }

    @Override
    public Optional<Pod> pod(String namespace, String name) {
        return Optional.ofNullable(
                client.pods().inNamespace(namespace).withName(name).get());
    }
}
