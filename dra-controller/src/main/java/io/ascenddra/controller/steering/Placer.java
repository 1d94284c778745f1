package io.ascenddra.controller.steering;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.fit.Booking;
import io.ascenddra.api.fit.Bookings;
import io.ascenddra.api.selectors.Selectors;
import io.ascenddra.controller.layout.ChipLayout;
import io.ascenddra.controller.offers.Offers;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.slices.Devices;
import io.ascenddra.controller.snapshot.WaitingPod;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Finds chips for waiting shares, one pod after another, opening an idle chip only when no open one has room. */
final class Placer {
    private final List<Site> sites;
    private final Selectors selectors;
    /** Chips that have shares, or have been planned for in this round. */
    private final Set<ChipRef> needed;

    private final Set<ChipRef> wasOpen;
    private final Map<String, Bookings> planned = new HashMap<>();
    private final Map<Question, Boolean> answers = new HashMap<>();

    private record Question(List<String> selectors, ChipRef chip) {}

    Placer(Collection<Site> sites, Set<ChipRef> shared, Set<ChipRef> wasOpen, Selectors selectors) {
        this.sites = List.copyOf(sites);
        this.needed = new HashSet<>(shared);
        this.wasOpen = wasOpen;
        this.selectors = selectors;
    }

    /** Books and returns the chips for all the pod's shares, on one node; empty if there is no such node. */
    Set<ChipRef> place(WaitingPod pod, Set<ChipRef> current, Set<ChipRef> tried) {
        Preference preference = new Preference(pod.seating().orElse(Packing.BINPACK), current, tried, wasOpen);
        List<Site> candidates =
                preference.nodes(sites.stream().filter(site -> pod.reach().includes(site.node())), this::bookings);
        Predicate<ChipRef> costsNothing =
                chip -> preference.packing().spreads() || needed.contains(chip) || current.contains(chip);
        for (Predicate<ChipRef> allowed : List.<Predicate<ChipRef>>of(costsNothing, chip -> true)) {
            for (Site site : candidates) {
                List<Booking> shares = fit(pod, site, allowed.and(chip -> !tried.contains(chip)), preference);
                if (!shares.isEmpty()) {
                    shares.forEach(
                            share -> planned.put(site.name(), bookings(site).with(share)));
                    Set<ChipRef> chips = shares.stream()
                            .map(share -> new ChipRef(site.name(), share.chip()))
                            .collect(toSet());
                    needed.addAll(chips);
                    return chips;
                }
            }
        }
        return Set.of();
    }

    /** Each share goes on a chip of its own: before 1.36.2 the scheduler cannot take one share device twice for a pod. */
    private List<Booking> fit(WaitingPod pod, Site site, Predicate<ChipRef> allowed, Preference preference) {
        List<ChipLayout> chips = site.gatedChips().stream()
                .filter(chip -> allowed.test(new ChipRef(site.name(), chip.index()))
                        && Offers.obstacleToSharing(site, chip).isEmpty())
                .sorted(preference.chips(site, bookings(site), needed))
                .toList();
        List<Booking> shares = new ArrayList<>();
        for (List<WaitingPod.ShareAsk> alternatives : pod.shares()) {
            Optional<List<Booking>> found = alternatives.stream()
                    .flatMap(ask -> fit(ask, site, chips, shares).stream())
                    .findFirst();
            if (found.isEmpty()) {
                return List.of();
            }
            shares.addAll(found.get());
        }
        return shares;
    }

    private Optional<List<Booking>> fit(
            WaitingPod.ShareAsk ask, Site site, List<ChipLayout> chips, List<Booking> taken) {
        Function<ChipLayout, Booking> share = chip -> new Booking.Share(chip.index(), "a waiting claim", ask.quota());
        List<Booking> shares = chips.stream()
                .filter(chip -> taken.stream().noneMatch(other -> other.chip() == chip.index()))
                .filter(chip -> bookings(site).obstacleTo(share.apply(chip)).isEmpty() && accepts(ask, site, chip))
                .limit(ask.count())
                .map(share)
                .toList();
        return shares.size() == ask.count() ? Optional.of(shares) : Optional.empty();
    }

    private boolean accepts(WaitingPod.ShareAsk ask, Site site, ChipLayout chip) {
        return answers.computeIfAbsent(
                new Question(ask.selectors(), new ChipRef(site.name(), chip.index())),
                question -> selectors.mayAccept(
                        ask.selectors(), Devices.onOffer(new DeviceName.Share(chip.index()), chip, site)));
    }

    private Bookings bookings(Site site) {
        return planned.getOrDefault(site.name(), site.held());
    }
}
