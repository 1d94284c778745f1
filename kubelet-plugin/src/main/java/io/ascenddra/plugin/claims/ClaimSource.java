package io.ascenddra.plugin.claims;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.plugin.ledger.Entry;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The objects that the kubelet names but does not send. */
public interface ClaimSource {
    Optional<ResourceClaim> claim(String namespace, String name);

    Optional<Pod> pod(String namespace, String name);

    /** Those that still exist. It goes through every claim of the cluster. */
    List<ResourceClaim> claims(Set<String> uids);

    /** False once its claim is gone, has been deallocated, or has been given other devices. */
    default boolean stillAllocates(Entry entry) {
        String[] name = entry.claim().split("/", 2);
        return claim(name[0], name[1])
                .filter(claim -> entry.uid().equals(claim.getMetadata().getUid()))
                .map(claim -> Claims.results(claim).stream()
                        .map(result -> new Entry.Allocated(result.getPool(), result.getDevice(), result.getShareID()))
                        .toList())
                .equals(Optional.of(entry.allocation()));
    }
}
