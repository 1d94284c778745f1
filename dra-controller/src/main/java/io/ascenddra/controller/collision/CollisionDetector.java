package io.ascenddra.controller.collision;

import static java.util.stream.Collectors.groupingBy;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.api.node.Chip;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds the claims that the scheduler gave devices which the plugin will refuse. */
final class CollisionDetector {
    private CollisionDetector() {}

    /**
     * Why, by claim UID. What is prepared has won. Between two claims that are not, either may win, so the choice
     * only has to be stable.
     */
    static Map<String, String> on(NodeDevices site) {
        Map<String, String> stranded = new TreeMap<>();
        NodeAllocations held = site.inPlace();
        Map<String, List<AllocatedDevice>> waiting = site.node().serving()
                ? site.unprepared().stream()
                        .collect(groupingBy(AllocatedDevice::claimUid, TreeMap::new, Collectors.toList()))
                : Map.of();
        for (Map.Entry<String, List<AllocatedDevice>> claim : waiting.entrySet()) {
            NodeAllocations with = held;
            for (AllocatedDevice allocation : claim.getValue()) {
                ChipAllocation booking = site.booking(allocation);
                obstacle(with, booking)
                        .ifPresent(why -> stranded.putIfAbsent(
                                claim.getKey(), "device %s cannot be had: %s".formatted(allocation.device(), why)));
                with = with.with(booking);
            }
            held = stranded.containsKey(claim.getKey()) ? held : with;
        }
        return stranded;
    }

    private static Optional<String> obstacle(NodeAllocations held, ChipAllocation wanted) {
        return held.chip(wanted.chip())
                .map(Chip::fault)
                .map(fault -> "its chip is not well (" + fault + ")")
                .or(() -> held.obstacleTo(wanted));
    }
}
