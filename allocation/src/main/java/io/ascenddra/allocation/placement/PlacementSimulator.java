package io.ascenddra.allocation.placement;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;

/**
 * Places a pod's requests on one node as the scheduler's allocator would, if steering made every usable device
 * allocatable. Admin access and other drivers' devices take nothing from a chip, and are left out.
 */
public record PlacementSimulator(DeviceMatcher matcher, AllocatorProfile allocator) {
    /** The demand's classes must be resolved. Throws a {@link RefusedException} if the budget runs out. */
    public Placement place(Demand demand, NodeDevices node, DeviceOrder order, CostBudget budget) {
        Demand npus = demand.mapRequests(request -> request.filter(Alternative::takesNpus));
        return new PlacementSearch(npus, allocator, new Candidates(matcher, node, order, budget), budget).run(node);
    }
}
