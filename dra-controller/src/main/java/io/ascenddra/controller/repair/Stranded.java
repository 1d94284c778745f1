package io.ascenddra.controller.repair;

import static java.util.stream.Collectors.groupingBy;

import io.ascenddra.api.fit.Booking;
import io.ascenddra.api.fit.Bookings;
import io.ascenddra.api.node.Chip;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.snapshot.Allocation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds the claims that the scheduler gave devices which the plugin will refuse. */
final class Stranded {
    private Stranded() {}

    /**
     * Why, by claim UID. What is prepared has won. Between two claims that are not, either may win, so the choice
     * only has to be stable.
     */
    static Map<String, String> on(Site site) {
        Map<String, String> stranded = new TreeMap<>();
        Bookings held = site.inPlace();
        Map<String, List<Allocation>> waiting = site.node().serving()
                ? site.unprepared().stream()
                        .collect(groupingBy(Allocation::claimUid, TreeMap::new, Collectors.toList()))
                : Map.of();
        for (Map.Entry<String, List<Allocation>> claim : waiting.entrySet()) {
            Bookings with = held;
            for (Allocation allocation : claim.getValue()) {
                Booking booking = site.booking(allocation);
                obstacle(with, booking)
                        .ifPresent(why -> stranded.putIfAbsent(
                                claim.getKey(), "device %s cannot be had: %s".formatted(allocation.device(), why)));
                with = with.with(booking);
            }
            held = stranded.containsKey(claim.getKey()) ? held : with;
        }
        return stranded;
    }

    private static Optional<String> obstacle(Bookings held, Booking wanted) {
        return held.chip(wanted.chip())
                .map(Chip::fault)
                .map(fault -> "its chip is not well (" + fault + ")")
                .or(() -> held.obstacleTo(wanted));
    }
}
