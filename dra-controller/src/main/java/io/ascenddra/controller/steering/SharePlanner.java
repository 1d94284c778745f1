package io.ascenddra.controller.steering;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.controller.cache.PendingPod;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Finds chips for waiting pods, one after another, opening an idle chip only when no open one has room. */
final class SharePlanner {
    private final List<NodeDevices> sites;
    private final Fitter fitter;
    /** Chips that have shares, or have been planned for in this round. */
    private final Set<ChipRef> needed;

    private final Set<ChipRef> wasOpen;
    private final Map<String, NodeAllocations> planned = new HashMap<>();
    private final Map<String, Map<DeviceName, Integer>> seats = new HashMap<>();

    SharePlanner(
            Collection<NodeDevices> sites, Set<ChipRef> shared, Set<ChipRef> wasOpen, SelectorEvaluator selectors) {
        this.sites = List.copyOf(sites);
        this.needed = new HashSet<>(shared);
        this.wasOpen = wasOpen;
        fitter = new Fitter(selectors);
    }

    /** Books and returns the chips for all that the pod is steered to, on one node; empty if there is no such node. */
    Set<ChipRef> place(PendingPod pod, Set<ChipRef> current, Set<ChipRef> tried) {
        ChipPreference preference = new ChipPreference(pod.seating().orElse(Packing.BINPACK), current, tried, wasOpen);
        List<NodeDevices> candidates =
                preference.nodes(sites.stream().filter(site -> pod.reach().includes(site.node())), this::bookings);
        Predicate<ChipRef> costsNothing =
                chip -> preference.packing().spreads() || needed.contains(chip) || current.contains(chip);
        for (Predicate<ChipRef> allowed : List.<Predicate<ChipRef>>of(costsNothing, chip -> true)) {
            for (NodeDevices site : candidates) {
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

    private List<Fitter.Pick> fit(
            PendingPod pod, NodeDevices site, Predicate<ChipRef> allowed, ChipPreference preference) {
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

    private Set<ChipRef> book(List<Fitter.Pick> picks, NodeDevices site, boolean seated) {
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

    private NodeAllocations bookings(NodeDevices site) {
        return planned.getOrDefault(site.name(), site.held());
    }
}
