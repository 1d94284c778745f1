package io.ascenddra.allocation.why;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.match.DeviceKnowledge;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.priority.ClusterPods;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.api.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Every node's NPUs with what is allocated on them, and the DeviceClasses.
 *
 * @param nodes those that have chips, by name
 * @param stopped the nodes that have NPUs, or may have them, and whose plugin offers nothing
 * @param claims by namespace and name
 * @param pods read only when needed; empty if they cannot be
 * @param budgets one for each simulation
 */
public record ClusterState(
        Settings settings,
        ClusterFeatures features,
        List<NodeDevices> nodes,
        List<NodeState> stopped,
        BiFunction<String, String, Optional<NpuClaim>> claims,
        List<ChipReservation> reservations,
        RequestResolver resolver,
        Supplier<Optional<ClusterPods>> pods,
        Supplier<CostBudget> budgets) {
    /** The node as it would be with nothing allocated, and with every chip healthy and in service. */
    NodeDevices idle(NodeDevices node) {
        NodeReport report = node.state().report();
        NodeReport empty = new NodeReport(
                        NodeReport.Phase.SERVING,
                        null,
                        null,
                        report.driverVersion(),
                        report.summary(),
                        report.chips().stream()
                                .map(chip -> chip.withFault(null))
                                .toList(),
                        List.of(),
                        List.of())
                .withSpare(report.chips().stream()
                        .map(chip -> new SpareOffer(
                                chip.index(),
                                settings.spare().offerOf(chip, chip.memory().count()),
                                Capacity.TENANTS_PER_CHIP,
                                Capacity.PROCESSES_PER_CHIP,
                                null))
                        .toList());
        NodeInfo unlabelled = new NodeInfo(node.name(), node.state().uid(), Map.of(), List.of(), Map.of(), null);
        return NodeDevices.of(
                NodeState.of(unlabelled, empty, pod -> true, Set.of(), List.of(), List.of()), settings, features);
    }

    /** Whether the device passes the request's selectors, whatever its size and state. */
    boolean selects(Alternative wanted, NodeDevice device) {
        return resolver.matcher()
                .select(wanted.selectors(), device, DeviceKnowledge.EXACT, budgets.get())
                .isPossible();
    }
}
