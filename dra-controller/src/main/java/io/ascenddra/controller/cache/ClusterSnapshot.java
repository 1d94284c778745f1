package io.ascenddra.controller.cache;

import io.ascenddra.allocation.device.NodeState;
import java.time.Instant;
import java.util.List;

/**
 * The cluster at one moment. A claim is either waiting or allocated in it, never both.
 *
 * @param waiting oldest first
 * @param lastAllocation when a claim was last seen to get devices, which shows whether the scheduler is busy
 */
public record ClusterSnapshot(List<NodeState> nodes, List<PendingPod> waiting, Instant lastAllocation) {
    public boolean isObserverWaitingFor(NodeState node) {
        return waiting.stream().anyMatch(pod -> pod.observer() && pod.reach().includes(node));
    }
}
