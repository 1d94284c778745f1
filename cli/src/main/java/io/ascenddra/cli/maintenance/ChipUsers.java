package io.ascenddra.cli.maintenance;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What uses some chips of a node.
 *
 * @param claims those that are allocated there
 * @param pods those on the node that have one of the claims and have not ended
 * @param prepared what the plugin has yet to release
 */
record ChipUsers(List<ResourceClaim> claims, List<Pod> pods, List<PreparedDevice> prepared) {
    static ChipUsers read(Cluster cluster, TargetNode node, List<Integer> chips) {
        List<ResourceClaim> claims = new ArrayList<>();
        cluster.visit(
                cluster.path(ResourceClaim.class, Query.ALL_NAMESPACES),
                Query.ALL_NAMESPACES,
                ResourceClaim.class,
                claim -> {
                    if (Claims.usesChips(claim, node.name(), chips)) {
                        claims.add(claim);
                    }
                });
        List<Pod> pods =
                cluster.list(Pod.class, Query.ALL_NAMESPACES.withFields("spec.nodeName=" + node.name())).stream()
                        .filter(pod -> !Claims.hasEnded(pod) && claims.stream().anyMatch(claim -> has(pod, claim)))
                        .toList();
        List<PreparedDevice> prepared = node.report().prepared().stream()
                .filter(device -> DeviceName.parse(device.device())
                        .filter(name -> chips.contains(name.chip()))
                        .isPresent())
                .toList();
        return new ChipUsers(claims, pods, prepared);
    }

    /** A pod does not name the claim of its extended resource, and a claim of a PodGroup does not name its pods. */
    private static boolean has(Pod pod, ResourceClaim claim) {
        return claim.getStatus().getReservedFor().stream()
                        .anyMatch(consumer -> pod.getMetadata().getUid().equals(consumer.getUid()))
                || pod.getSpec().getResourceClaims().stream()
                        .flatMap(reference -> Claims.nameOf(pod, reference).stream())
                        .anyMatch(name ->
                                Claims.key(claim).equals(pod.getMetadata().getNamespace() + "/" + name));
    }

    /** Each as {@code namespace/name}, as in {@link #allClaims}. */
    List<String> claimsOf(Pod pod) {
        return claims.stream().filter(claim -> has(pod, claim)).map(Claims::key).toList();
    }

    Set<String> allClaims() {
        return new TreeSet<>(Stream.concat(
                        claims.stream().map(Claims::key), prepared.stream().map(PreparedDevice::claim))
                .toList());
    }
}
