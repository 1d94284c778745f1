package io.ascenddra.plugin.claims;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.plugin.ledger.Entry;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads claims and pods. The kubelet's requests contain only a claim's name and UID. */
public interface ClaimSource {
    Optional<ResourceClaim> claim(String namespace, String name);

    Optional<Pod> pod(String namespace, String name);

    /** Lists every claim in the cluster. */
    List<ResourceClaim> claims(Predicate<ResourceClaim> filter);

    /** The claims with these UIDs that still exist. */
    default List<ResourceClaim> claims(Set<String> uids) {
        return claims(claim -> uids.contains(claim.getMetadata().getUid()));
    }

    /** The pods for which an allocated claim is reserved, but no later pod of the same name. Each is read when the stream reaches it. */
    default Stream<Pod> podsOf(ResourceClaim claim) {
        return claim.getStatus().getReservedFor().stream()
                .filter(consumer -> "pods".equals(consumer.getResource()))
                .flatMap(consumer -> pod(claim.getMetadata().getNamespace(), consumer.getName())
                        .filter(pod ->
                                consumer.getUid().equals(pod.getMetadata().getUid()))
                        .stream());
    }

    /** False if the entry's claim was deleted, deallocated, or reallocated with other devices. */
    default boolean stillAllocates(Entry entry) {
        return claimAllocating(entry).isPresent();
    }

    /** The entry's claim, while it has the entry's allocation. */
    default Optional<ResourceClaim> claimAllocating(Entry entry) {
        return claim(entry.namespace(), entry.name())
                .filter(claim -> entry.uid().equals(claim.getMetadata().getUid()))
                .filter(claim -> Claims.results(claim).stream()
                        .map(result -> new Entry.Allocated(result.getPool(), result.getDevice(), result.getShareID()))
                        .toList()
                        .equals(entry.allocation()));
    }
}
