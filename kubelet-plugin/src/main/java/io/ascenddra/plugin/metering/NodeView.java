package io.ascenddra.plugin.metering;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the API server said about this node and its pods at one time. Times are Unix milliseconds.
 *
 * @param readySince when the Node's Ready condition last changed; 0 while the node is dead
 * @param downSince the kubelet's last heartbeat, if Kubernetes takes the node for dead
 * @param pluginRestarts those of this plugin's own pod
 * @param consumers by the {@code namespace/name} of a claim that a pod of this node names
 */
record NodeView(
        long takenAt,
        long bootedAt,
        long readySince,
        @Nullable Long downSince,
        boolean cordoned,
        int pluginRestarts,
        Map<String, Consumers> consumers) {
    /**
     * The pods of one claim.
     *
     * @param labels those that the settings name, of the oldest pod that has not ended
     * @param runningSince the earliest start of a container that is running
     * @param endedAt when the last container ended; null unless all pods have ended
     */
    record Consumers(
            Map<String, String> labels,
            @Nullable Long runningSince,
            @Nullable Long endedAt) {}
}
