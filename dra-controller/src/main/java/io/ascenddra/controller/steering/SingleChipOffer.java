package io.ascenddra.controller.steering;

import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.placement.AllocatorProfile;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Chooses when a chip with a broken link is allocatable. No selector or constraint can refer to the size of a claim, and
 * the scheduler is faster than the controller. So such a chip is withheld until a pod with one chip needs it, and the
 * node's other cards and shares are withheld while it is offered. The slices thus never hold a set that includes it.
 */
public final class SingleChipOffer {
    private SingleChipOffer() {}

    private record Key(Demand demand, AllocatorProfile allocator) {}

    /** Empty while any pod could use the node's other chips, so that a pod which never starts cannot block them. */
    public static Optional<Integer> on(NodeDevices node, List<PodDemand> pending, DeviceMatcher matcher) {
        if (node.chipsWithBrokenLinks().isEmpty()) {
            return Optional.empty();
        }
        Map<Key, Placement> placements = new HashMap<>();
        CostBudget budget = new CostBudget();
        Optional<Integer> offer = Optional.empty();
        for (PodDemand pod : pending) {
            if (!pod.nodes().includes(node.state())) {
                continue;
            }
            Key key = new Key(
                    pod.demand().withoutSpare().anonymous(),
                    AllocatorProfile.of(pod.pod().scheduler(), node.layout().features()));
            Placement placement;
            try {
                placement = placements.computeIfAbsent(
                        key,
                        wanted -> new PlacementSimulator(matcher, wanted.allocator())
                                .place(wanted.demand(), node, DeviceOrder.SCHEDULER, budget));
            } catch (RefusedException overBudget) {
                return Optional.empty();
            }
            List<NodeDevice> linked = linkedDevices(placement);
            if (!linked.stream().allMatch(NodeDevice::lacksLink)) {
                return Optional.empty();
            }
            if (offer.isEmpty() && pod.pod().unschedulable()) {
                offer = linked.stream().map(device -> device.chip().index()).findFirst();
            }
        }
        return offer;
    }

    private static List<NodeDevice> linkedDevices(Placement placement) {
        return placement instanceof Placement.Fits fits
                ? fits.assignments().stream()
                        .map(Placement.Assignment::device)
                        .filter(device -> device.type().usesLinks())
                        .toList()
                : List.of();
    }
}
