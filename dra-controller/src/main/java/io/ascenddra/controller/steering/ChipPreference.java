package io.ascenddra.controller.steering;

import static java.util.Comparator.comparing;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.capacity.Utilization;
import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.api.claim.Packing;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The order in which one pod tries nodes and chips.
 *
 * <p>Pods that spread may take each other's seats, so they keep no earlier choice. Each reconcile gives them the
 * emptiest chips again, and among equals those that are open already.
 *
 * @param current the chips of its current attempt
 */
record ChipPreference(Packing packing, Set<ChipRef> current, Set<ChipRef> tried, Set<ChipRef> wasOpen) {
    /** The node of the current attempt, then those tried least, then the fullest, which keeps idle nodes whole. */
    List<NodeDevices> nodes(Stream<NodeDevices> nodes) {
        record Rank(NodeDevices node, boolean moves, long tries, double fullness, long open) {}
        return nodes.map(node -> new Rank(
                        node,
                        packing.spreads() || countOn(node, current) == 0,
                        countOn(node, tried),
                        packing.spreadsNodes() ? Utilization.ofNode(node.held()) : -busyChips(node.held()),
                        packing.spreads() ? openChips(node) : 0))
                .sorted(comparing(Rank::moves)
                        .thenComparingLong(Rank::tries)
                        .thenComparingDouble(Rank::fullness)
                        .thenComparingLong(rank -> -rank.open())
                        .thenComparing(rank -> rank.node().name()))
                .map(Rank::node)
                .toList();
    }

    /** {@code needed} are the chips that stay open whatever this pod does. */
    Comparator<ChipLayout> chips(NodeDevices node, Set<ChipRef> needed) {
        Function<ChipLayout, ChipRef> ref = chip -> new ChipRef(node.name(), chip.index());
        return Comparator.<ChipLayout>comparingDouble(
                        chip -> packing.spreadsChips() ? Utilization.ofChip(node.held(), chip.chip()) : 0)
                .thenComparing(
                        ref,
                        comparing((ChipRef chip) -> packing.spreads() || !current.contains(chip))
                                .thenComparing(chip -> !needed.contains(chip))
                                .thenComparing(chip -> !wasOpen.contains(chip)));
    }

    private long openChips(NodeDevices node) {
        return node.shareChips().stream()
                .filter(chip -> wasOpen.contains(new ChipRef(node.name(), chip.index())))
                .count();
    }

    private static long countOn(NodeDevices node, Set<ChipRef> chips) {
        return chips.stream().filter(chip -> chip.node().equals(node.name())).count();
    }

    private static double busyChips(NodeAllocations allocations) {
        return (double) allocations.held().stream()
                .mapToInt(ChipAllocation::chip)
                .distinct()
                .count();
    }
}
