package io.ascenddra.controller.scoring;

import static java.util.Comparator.comparing;

import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.fit.Booking;
import io.ascenddra.api.fit.Bookings;
import io.ascenddra.api.fit.ChipUse;
import io.ascenddra.api.fit.Load;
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
record Landing(
        String node,
        List<Booking> added,
        boolean fits,
        long chipsBroken,
        long idleChips,
        double tightness,
        double load) {
    /** Idle chips are kept whole first, then idle nodes, and then the largest gaps. */
    private static final Comparator<Landing> BINPACK = Comparator.comparingLong(Landing::chipsBroken)
            .thenComparingLong(Landing::idleChips)
            .thenComparingDouble(landing -> -landing.tightness())
            .thenComparingDouble(landing -> -landing.load());

    private static final Comparator<Landing> SPREAD = Comparator.comparingDouble(Landing::load);

    static Landing of(String node, Bookings before, Bookings after, boolean fits) {
        List<Booking> added =
                after.held().subList(before.held().size(), after.held().size());
        List<Chip> taken = added.stream()
                .map(Booking::chip)
                .distinct()
                .flatMap(chip -> after.chip(chip).stream())
                .toList();
        return new Landing(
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
    static Comparator<Landing> bestFirst(Packing packing) {
        return comparing((Landing landing) -> !landing.fits())
                .thenComparing(packing.spreadsNodes() ? SPREAD : BINPACK)
                .thenComparing(Landing::node);
    }
}
