package io.ascenddra.controller.cache;

import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.device.DeviceType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A pod that waits for NPUs.
 *
 * @param steered for each request that wants a share or a seat, its alternatives in order of preference
 * @param wants every type of device that it could take
 * @param observer whether it asks for admin access
 * @param unschedulable whether the scheduler has tried it and failed, at any time
 */
public record PendingPod(
        PodRef ref,
        NodeConstraints reach,
        List<List<SteeredAsk>> steered,
        Set<DeviceType> wants,
        boolean observer,
        boolean unschedulable) {
    public Optional<Packing> seating() {
        return steered.stream()
                .flatMap(List::stream)
                .flatMap(ask -> Stream.ofNullable(ask.seating()))
                .findFirst();
    }

    public boolean wantsExclusive() {
        return wants.contains(DeviceType.CARD) || wants.contains(DeviceType.PARTITION);
    }
}
