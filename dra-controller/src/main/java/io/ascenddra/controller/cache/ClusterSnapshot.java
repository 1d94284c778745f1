package io.ascenddra.controller.cache;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.PodDemand;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * The cluster at one moment. A claim is either pending or allocated in it, never both.
 *
 * @param pending the pods that need NPUs and that a scheduler may try now, oldest first
 * @param schedulers the names of those that are known to be running
 * @param lastAllocation when a claim was last seen to get devices, which shows whether the scheduler is busy
 */
public record ClusterSnapshot(
        ClusterFeatures features,
        List<NodeDevices> nodes,
        List<PodDemand> pending,
        Set<String> schedulers,
        Instant lastAllocation) {}
