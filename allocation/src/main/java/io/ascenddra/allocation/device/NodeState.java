package io.ascenddra.allocation.device;

import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.api.node.NodeReport;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A node that has an NpuNode.
 *
 * @param taints with one for a cordon
 * @param serving whether its plugin can prepare a claim now
 */
public record NodeState(
        String name,
        String uid,
        Map<String, String> labels,
        List<Taint> taints,
        boolean serving,
        NodeReport report,
        Set<AllocatedDevice> allocations)
        implements NodeConstraints.Place {}
