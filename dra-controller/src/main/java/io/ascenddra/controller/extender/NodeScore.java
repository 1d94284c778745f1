package io.ascenddra.controller.extender;

import static java.util.Comparator.comparing;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.ChipUse;
import io.ascenddra.allocation.capacity.Load;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.node.Chip;
import java.util.Comparator;
import java.util.List;

/**
 * How a node would look with a pod on it.
 *
 * @param added what the pod would hold
 * @param fits false if room has just gone to pods that the scheduler has yet to report
 * @param chipsBroken the idle chips that its vNPUs and shares would use up
 * @param tightness how full it would leave the chips that it takes, on average
 */
record NodeScore(
        String node,
        List<ChipAllocation> added,
        boolean fits,
        long chipsBroken,
        long idleChips,
        double tightness,
        double load) {
    /** Idle chips are kept whole first, then idle nodes, and then the largest gaps. */
    private static final Comparator<NodeScore> BINPACK = Comparator.comparingLong(NodeScore::chipsBroken)
            .thenComparingLong(NodeScore::idleChips)
            .thenComparingDouble(landing -> -landing.tightness())
            .thenComparingDouble(landing -> -landing.load());

    private static final Comparator<NodeScore> SPREAD = Comparator.comparingDouble(NodeScore::load);

    static NodeScore of(String node, NodeAllocations before, NodeAllocations after, boolean fits) {
        List<ChipAllocation> added =
                after.held().subList(before.held().size(), after.held().size());
        List<Chip> taken = added.stream()
                .map(ChipAllocation::chip)
                .distinct()
                .flatMap(chip -> after.chip(chip).stream())
                .toList();
        return new NodeScore(
                node,
                List.copyOf(added),
                fits,
                taken.stream()
                        .filter(chip -> before.useOf(chip.index()) == ChipUse.IDLE
                                && after.useOf(chip.index()) != ChipUse.WHOLE)
                        .count(),
                after.chips().stream()
                        .filter(chip -> chip.fault() == null && after.useOf(chip.index()) == ChipUse.IDLE)
                        .count(),
                taken.stream()
                        .mapToDouble(chip -> Load.ofChip(after, chip))
                        .average()
                        .orElse(0),
                Load.ofNode(after));
    }

    /** Names break ties, so that a burst fills one idle node instead of starting on many. */
    static Comparator<NodeScore> bestFirst(Packing packing) {
        return comparing((NodeScore landing) -> !landing.fits())
                .thenComparing(packing.spreadsNodes() ? SPREAD : BINPACK)
                .thenComparing(NodeScore::node);
    }
}
