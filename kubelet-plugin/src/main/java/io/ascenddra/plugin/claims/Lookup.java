package io.ascenddra.plugin.claims;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The objects that the kubelet names but does not send. */
public interface Lookup {
    Optional<ResourceClaim> claim(String namespace, String name);

    Optional<Pod> pod(String namespace, String name);

    /** Those that still exist. It goes through every claim of the cluster. */
    List<ResourceClaim> claims(Set<String> uids);
}
