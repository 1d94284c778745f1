package io.ascenddra.controller.steering;

import static java.util.Comparator.comparing;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.Load;
import io.ascenddra.allocation.capacity.NodeAllocations;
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
 * <p>Pods that spread may take each other's seats, so they hold on to no earlier choice: each round deals them the
 * emptiest places again, and among equals those that are open already.
 *
 * @param current the chips of its current attempt
 */
record ChipPreference(Packing packing, Set<ChipRef> current, Set<ChipRef> tried, Set<ChipRef> wasOpen) {
    /** The node of the current attempt, then those tried least, then the fullest, which keeps idle nodes whole. */
    List<NodeDevices> nodes(Stream<NodeDevices> sites, Function<NodeDevices, NodeAllocations> bookings) {
        record Rank(NodeDevices site, boolean moves, long tries, double fullness, long open) {}
        return sites.map(site -> new Rank(
                        site,
                        packing.spreads() || countOn(site, current) == 0,
                        countOn(site, tried),
                        packing.spreadsNodes() ? Load.ofNode(bookings.apply(site)) : -busyChips(bookings.apply(site)),
                        packing.spreads() ? openChips(site) : 0))
                .sorted(comparing(Rank::moves)
                        .thenComparingLong(Rank::tries)
                        .thenComparingDouble(Rank::fullness)
                        .thenComparingLong(rank -> -rank.open())
                        .thenComparing(rank -> rank.site().name()))
                .map(Rank::site)
                .toList();
    }

    /** {@code needed} are the chips that stay open whatever this pod does. */
    Comparator<ChipLayout> chips(NodeDevices site, NodeAllocations bookings, Set<ChipRef> needed) {
        Function<ChipLayout, ChipRef> ref = chip -> new ChipRef(site.name(), chip.index());
        return Comparator.<ChipLayout>comparingDouble(
                        chip -> packing.spreadsChips() ? Load.ofChip(bookings, chip.chip()) : 0)
                .thenComparing(
                        ref,
                        comparing((ChipRef chip) -> packing.spreads() || !current.contains(chip))
                                .thenComparing(chip -> !needed.contains(chip))
                                .thenComparing(chip -> !wasOpen.contains(chip)));
    }

    private long openChips(NodeDevices site) {
        return site.gatedChips().stream()
                .filter(chip -> wasOpen.contains(new ChipRef(site.name(), chip.index())))
                .count();
    }

    private static long countOn(NodeDevices site, Set<ChipRef> chips) {
        return chips.stream().filter(chip -> chip.node().equals(site.name())).count();
    }

    private static double busyChips(NodeAllocations bookings) {
        return (double) bookings.held().stream()
                .mapToInt(ChipAllocation::chip)
                .distinct()
                .count();
    }
}
