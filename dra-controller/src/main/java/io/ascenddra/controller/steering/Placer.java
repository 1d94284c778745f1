package io.ascenddra.controller.steering;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.fit.Bookings;
import io.ascenddra.api.selectors.Selectors;
import io.ascenddra.controller.layout.ChipLayout;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.snapshot.WaitingPod;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Finds chips for waiting pods, one after another, opening an idle chip only when no open one has room. */
final class Placer {
    private final List<Site> sites;
    private final Fitter fitter;
    /** Chips that have shares, or have been planned for in this round. */
    private final Set<ChipRef> needed;

    private final Set<ChipRef> wasOpen;
    private final Map<String, Bookings> planned = new HashMap<>();
    private final Map<String, Map<DeviceName, Integer>> seats = new HashMap<>();

    Placer(Collection<Site> sites, Set<ChipRef> shared, Set<ChipRef> wasOpen, Selectors selectors) {
        this.sites = List.copyOf(sites);
        this.needed = new HashSet<>(shared);
        this.wasOpen = wasOpen;
        fitter = new Fitter(selectors);
    }

    /** Books and returns the chips for all that the pod is steered to, on one node; empty if there is no such node. */
    Set<ChipRef> place(WaitingPod pod, Set<ChipRef> current, Set<ChipRef> tried) {
        Preference preference = new Preference(pod.seating().orElse(Packing.BINPACK), current, tried, wasOpen);
        List<Site> candidates =
                preference.nodes(sites.stream().filter(site -> pod.reach().includes(site.node())), this::bookings);
        Predicate<ChipRef> costsNothing =
                chip -> preference.packing().spreads() || needed.contains(chip) || current.contains(chip);
        for (Predicate<ChipRef> allowed : List.<Predicate<ChipRef>>of(costsNothing, chip -> true)) {
            for (Site site : candidates) {
                List<Fitter.Pick> picks = fit(pod, site, allowed.and(chip -> !tried.contains(chip)), preference);
                if (!picks.isEmpty()) {
                    return book(picks, site, pod.seating().isPresent());
                }
            }
        }
        return Set.of();
    }

    /** By node and device, for the pods placed so far. */
    Map<String, Map<DeviceName, Integer>> seats() {
        return seats;
    }

    private List<Fitter.Pick> fit(WaitingPod pod, Site site, Predicate<ChipRef> allowed, Preference preference) {
        List<ChipLayout> chips = site.gatedChips().stream()
                .filter(chip -> allowed.test(new ChipRef(site.name(), chip.index())))
                .sorted(preference.chips(site, bookings(site), needed))
                .toList();
        return fitter.fit(
                pod,
                site,
                chips,
                bookings(site),
                seats.getOrDefault(site.name(), Map.of()).keySet());
    }

    private Set<ChipRef> book(List<Fitter.Pick> picks, Site site, boolean seated) {
        for (Fitter.Pick pick : picks) {
            planned.put(site.name(), bookings(site).with(pick.booking()));
            if (seated) {
                seats.computeIfAbsent(site.name(), node -> new HashMap<>()).merge(pick.device(), 1, Integer::sum);
            }
        }
        Set<ChipRef> chips = picks.stream()
                .map(pick -> new ChipRef(site.name(), pick.device().chip()))
                .collect(toSet());
        needed.addAll(chips);
        return chips;
    }

    private Bookings bookings(Site site) {
        return planned.getOrDefault(site.name(), site.held());
    }
}
