package io.ascenddra.controller.cache;

import io.ascenddra.allocation.device.ChipReservation;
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
 * @param lastLoan the same for spare capacity, which does not count as that, since a queue of borrowers never ends
 * @param reservations the nodes show these, or later ones
 */
public record ClusterSnapshot(
        ClusterFeatures features,
        List<NodeDevices> nodes,
        List<PodDemand> pending,
        Set<String> schedulers,
        Instant lastAllocation,
        Instant lastLoan,
        List<ChipReservation> reservations) {
    /** Without the reservations of the nodes whose slices could not be written. */
    public ClusterSnapshot unpublishedOn(Set<String> failed) {
        return new ClusterSnapshot(
                features,
                nodes,
                pending,
                schedulers,
                lastAllocation,
                lastLoan,
                reservations.stream()
                        .filter(reservation -> !failed.contains(reservation.node()))
                        .toList());
    }
}
