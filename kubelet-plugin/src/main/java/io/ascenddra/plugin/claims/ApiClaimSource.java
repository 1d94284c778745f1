package io.ascenddra.plugin.claims;

import io.ascenddra.daemon.Pages;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads from the API server, because a cache could lack an allocation that the kubelet has already seen. */
public record ApiClaimSource(KubernetesClient client) implements ClaimSource {
    private static final long PAGE = 200;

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

    @Override
    public List<ResourceClaim> claims(Predicate<ResourceClaim> filter) {
        List<ResourceClaim> found = new ArrayList<>();
        Pages.forEach(client.resources(ResourceClaim.class).inAnyNamespace(), PAGE, claim -> {
            if (filter.test(claim)) {
                found.add(claim);
            }
        });
        return found;
    }
}
