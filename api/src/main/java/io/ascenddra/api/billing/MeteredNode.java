package io.ascenddra.api.billing;

import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.node.PreparedDevice;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/**
 * A node whose plugin should be reporting usage.
 *
 * @param since when its NpuNode was created, in Unix milliseconds
 * @param claims the UIDs of the claims that are prepared there
 */
public record MeteredNode(String name, long since, List<String> claims) {
    public static MeteredNode of(NpuNode node, Predicate<PreparedDevice> shown) {
        return new MeteredNode(
                node.getMetadata().getName(),
                Instant.parse(node.getMetadata().getCreationTimestamp()).toEpochMilli(),
                node.getStatus().prepared().stream()
                        .filter(shown)
                        .map(PreparedDevice::claimUid)
                        .toList());
    }
}
