package io.ascenddra.controller.extender;

import static java.util.Comparator.comparing;

import io.ascenddra.allocation.capacity.ChipUse;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.capacity.Utilization;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.ChipLabels;
import java.util.Comparator;
import java.util.List;

/**
 * How a node would look with a pod on it.
 *
 * @param added what the pod would hold
 * @param fits false if room has just gone to pods that the scheduler has yet to report
 * @param chipsSplit the idle chips that its vNPUs and shares would use up
 * @param tightness how full it would leave the chips that it takes, on average
 */
record NodeScore(
        String node,
        List<Placement.Assignment> added,
        boolean fits,
        long chipsSplit,
        long idleChips,
        double tightness,
        double load) {
    /** Idle chips are kept whole first, then idle nodes, and then the largest gaps. */
    private static final Comparator<NodeScore> BINPACK = Comparator.comparingLong(NodeScore::chipsSplit)
            .thenComparingLong(NodeScore::idleChips)
            .thenComparingDouble(score -> -score.tightness())
            .thenComparingDouble(score -> -score.load());

    private static final Comparator<NodeScore> SPREAD = Comparator.comparingDouble(NodeScore::load);

    static NodeScore of(NodeDevices node, Placement placement) {
        Placement.Fits result = placement instanceof Placement.Fits fits ? fits : new Placement.Fits(List.of(), node);
        NodeAllocations before = node.held();
        NodeAllocations after = result.after().held();
        List<Chip> taken = result.assignments().stream()
                .map(assignment -> assignment.device().chip().index())
                .distinct()
                .flatMap(chip -> after.chip(chip).stream())
                .toList();
        return new NodeScore(
                node.name(),
                result.assignments(),
                placement instanceof Placement.Fits,
                taken.stream()
                        .filter(chip -> before.useOf(chip.index()) == ChipUse.IDLE
                                && after.useOf(chip.index()) != ChipUse.WHOLE)
                        .count(),
                after.chips().stream()
                        .filter(chip -> chip.fault() == null
                                && ChipLabels.whyWithheld(node.state().labels(), chip.index())
                                        .isEmpty())
                        .filter(chip -> after.useOf(chip.index()) == ChipUse.IDLE)
                        .count(),
                taken.stream()
                        .mapToDouble(chip -> Utilization.ofChip(after, chip))
                        .average()
                        .orElse(0),
                Utilization.ofNode(after));
    }

    /** Names break ties, so that a burst fills one idle node instead of starting on many. */
    static Comparator<NodeScore> bestFirst(Packing packing) {
        return comparing((NodeScore score) -> !score.fits())
                .thenComparing(packing.spreadsNodes() ? SPREAD : BINPACK)
                .thenComparing(NodeScore::node);
    }
}
