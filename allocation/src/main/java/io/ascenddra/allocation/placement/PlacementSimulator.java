package io.ascenddra.allocation.placement;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.Chip;
import java.util.List;

/**
 * Places a pod's requests on one node as the scheduler's allocator would, if steering made every usable device
 * allocatable. Admin access and other drivers' devices take nothing from a chip, and are left out.
 */
public record PlacementSimulator(DeviceMatcher matcher, AllocatorProfile allocator) {
    /**
     * The demand's classes must be resolved. A chip with a broken link is taken last, and only as the pod's one chip.
     * Throws a {@link RefusedException} if the budget runs out.
     */
    public Placement place(Demand demand, NodeDevices node, DeviceOrder order, CostBudget budget) {
        List<Chip> broken = node.chipsWithBrokenLinks();
        Placement best = placeIgnoringLinks(
                demand, node, broken.isEmpty() ? order : order.only(device -> !device.lacksLink()), budget);
        for (Chip chip : broken) {
            if (!(best instanceof Placement.Unfit unfit)
                    || unfit.reason().compareTo(Placement.Reason.NOT_ENOUGH_DEVICES) > 0) {
                break;
            }
            Placement alone = placeIgnoringLinks(
                    demand,
                    node,
                    order.only(device ->
                            !device.type().usesLinks() || device.chip().index() == chip.index()),
                    budget);
            if (!alone.equals(new Placement.Unfit(Placement.Reason.NO_MATCHING_DEVICE))) {
                best = alone;
            }
        }
        return best;
    }

    /** As if no link were broken. */
    public Placement placeIgnoringLinks(Demand demand, NodeDevices node, DeviceOrder order, CostBudget budget) {
        Demand npus = demand.mapRequests(request -> request.filter(Alternative::takesNpus));
        return new PlacementSearch(npus, allocator, new Candidates(matcher, node, order, budget), budget).run(node);
    }
}
