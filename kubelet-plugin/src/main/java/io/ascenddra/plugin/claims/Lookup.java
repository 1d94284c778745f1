package io.ascenddra.plugin.claims;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.Optional;

/** The objects that the kubelet names but does not send. */
public interface Lookup {
    Optional<ResourceClaim> claim(String namespace, String name);

    Optional<Pod> pod(String namespace, String name);
}
