package io.ascenddra.cli.ranktable;

import io.ascenddra.api.node.SuperPod;
import org.jspecify.annotations.Nullable;

/**
 * One chip of one pod.
 *
 * @param server the table's {@code server_id}
 * @param chip the physical id
 */
record Rank(
        String pod,
        String server,
        int chip,
        String model,
        boolean isShare,
        @Nullable String address,
        @Nullable SuperPod superPod) {
    @Override
    public String toString() {
        return "chip %d of %s (pod %s)".formatted(chip, server, pod);
    }
}
