package io.ascenddra.allocation.placement;

import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.match.DeviceKnowledge;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.NpuRequest;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.allocation.selector.Match;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;

/** The devices of one node that each alternative tries, and whether they match it. */
final class Candidates {
    private final DeviceMatcher matcher;
    private final NodeDevices node;
    private final DeviceOrder order;
    private final CostBudget budget;
    private final IdentityHashMap<Alternative, List<NodeDevice>> byAlternative = new IdentityHashMap<>();

    Candidates(DeviceMatcher matcher, NodeDevices node, DeviceOrder order, CostBudget budget) {
        this.matcher = matcher;
        this.node = node;
        this.order = order;
        this.budget = budget;
    }

    /** A type on which the selectors fail is listed too, since the scheduler would stop there. */
    List<NodeDevice> of(Alternative alternative) {
        return byAlternative.computeIfAbsent(
                alternative,
                key -> NodeDevices.TYPE_ORDER.stream()
                        .filter(type -> matcher.select(alternative.selectors(), type, budget) != Match.NO)
                        .flatMap(type -> order.candidates(alternative, type, node).stream())
                        .toList());
    }

    /** A device that is withheld has another type, so that no class selects it. */
    Match match(Alternative alternative, NodeDevice device) {
        return DeviceAvailability.unusable(device, node).isPresent()
                        || node.ruleAgainst(alternative, device).isPresent()
                ? Match.NO
                : matcher.match(alternative, device, DeviceKnowledge.EXACT, budget);
    }

    /** Those that match and are free, each taken alone. */
    Stream<NodeDevice> free(Alternative alternative) {
        return of(alternative).stream()
                .filter(device ->
                        match(alternative, device) != Match.NO && node.hasRoomFor(device, alternative.capacity()));
    }

    boolean anyMatches(NpuRequest request) {
        return request.alternatives().stream()
                .anyMatch(alternative -> of(alternative).stream()
                        .anyMatch(device -> match(alternative, device).isPossible()));
    }

    boolean failsOnAny(Alternative alternative) {
        return of(alternative).stream().anyMatch(device -> match(alternative, device) == Match.FAILS);
    }
}
