package io.ascenddra.controller.steering;

import static java.util.Comparator.comparing;

import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.fit.Booking;
import io.ascenddra.api.fit.Bookings;
import io.ascenddra.api.fit.Load;
import io.ascenddra.controller.layout.ChipLayout;
import io.ascenddra.controller.offers.Site;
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
record Preference(Packing packing, Set<ChipRef> current, Set<ChipRef> tried, Set<ChipRef> wasOpen) {
    /** The node of the current attempt, then those tried least, then the fullest, which keeps idle nodes whole. */
    List<Site> nodes(Stream<Site> sites, Function<Site, Bookings> bookings) {
        record Rank(Site site, boolean moves, long tries, double fullness, long open) {}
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
    Comparator<ChipLayout> chips(Site site, Bookings bookings, Set<ChipRef> needed) {
        Function<ChipLayout, ChipRef> ref = chip -> new ChipRef(site.name(), chip.index());
        return Comparator.<ChipLayout>comparingDouble(
                        chip -> packing.spreadsChips() ? Load.ofChip(bookings, chip.chip()) : 0)
                .thenComparing(
                        ref,
                        comparing((ChipRef chip) -> packing.spreads() || !current.contains(chip))
                                .thenComparing(chip -> !needed.contains(chip))
                                .thenComparing(chip -> !wasOpen.contains(chip)));
    }

    private long openChips(Site site) {
        return site.gatedChips().stream()
                .filter(chip -> wasOpen.contains(new ChipRef(site.name(), chip.index())))
                .count();
    }

    private static long countOn(Site site, Set<ChipRef> chips) {
        return chips.stream().filter(chip -> chip.node().equals(site.name())).count();
    }

    private static double busyChips(Bookings bookings) {
        return (double)
                bookings.held().stream().mapToInt(Booking::chip).distinct().count();
    }
}
