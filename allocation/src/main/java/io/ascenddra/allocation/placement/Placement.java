package io.ascenddra.allocation.placement;

import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.NpuRequest;
import java.util.List;

/** Whether a pod's requests fit one node, and with which devices. */
public sealed interface Placement {
    /** One device for one request. */
    record Assignment(NpuRequest request, Alternative alternative, NodeDevice device) {
        public NodeDevices applyTo(NodeDevices node) {
            return node.with(device, alternative.capacity());
        }
    }

    record Fits(List<Assignment> assignments, NodeDevices after) implements Placement {
        /** In ascending order. */
        public List<Integer> chips() {
            return assignments.stream()
                    .map(assignment -> assignment.device().chip().index())
                    .distinct()
                    .sorted()
                    .toList();
        }
    }

    record Unfit(Reason reason) implements Placement {}

    enum Reason {
        /** No node passes the pod's selectors, tolerations and requests for CPU and memory. */
        NO_ELIGIBLE_NODE,
        /** Some request matches no device of the node, free or not. */
        NO_MATCHING_DEVICE,
        /** Too few are free, or no set of them meets the constraints. */
        NOT_ENOUGH_DEVICES,
        /** A selector reads a field that a device lacks, which makes the scheduler give up on the pod. */
        SELECTOR_FAILS,
        /** A request for all devices includes one that breaks a constraint, which makes the scheduler give up too. */
        ALL_BREAKS_CONSTRAINT,
        /** There are too many combinations to try. */
        SEARCH_LIMIT
    }
}
