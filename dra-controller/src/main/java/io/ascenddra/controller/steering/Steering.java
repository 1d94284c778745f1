package io.ascenddra.controller.steering;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.fit.Booking;
import io.ascenddra.controller.demand.Selectors;
import io.ascenddra.controller.layout.ChipLayout;
import io.ascenddra.controller.offers.Gate;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.slices.Devices;
import io.ascenddra.controller.snapshot.Snapshot;
import io.ascenddra.controller.snapshot.WaitingPod;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Which chips are open to shares. Before Kubernetes 1.36.2 an allocated share does not keep the scheduler from giving
 * out the same chip's card, so a chip offers one kind at a time.
 *
 * <p>Opening is one write: an exclusive allocation still in flight blocks the share through the counters. Closing is
 * the race. A share decision can be in flight for seconds with no trace in any claim, so a chip offers nothing until
 * every pod that could be behind such a decision has been heard from.
 *
 * @param attempts by pod UID
 */
public record Steering(Set<ChipRef> open, Map<ChipRef, Closing> closing, Map<String, Attempt> attempts) {
    public static final Steering START = new Steering(Set.of(), Map.of(), Map.of());

    /** Takes over from an earlier leader: any chip that may have been open or closing must close properly. */
    public static Steering resuming(Collection<ResourceSlice> slices) {
        Set<ChipRef> open = new HashSet<>();
        for (ResourceSlice slice : slices) {
            for (Device device : slice.getSpec().getDevices()) {
                DeviceName.parse(device.getName())
                        .filter(name -> Devices.isWithheld(device)
                                ? name instanceof DeviceName.Card
                                : name instanceof DeviceName.Share)
                        .ifPresent(name -> open.add(new ChipRef(slice.getSpec().getNodeName(), name.chip())));
            }
        }
        return new Steering(open, Map.of(), Map.of());
    }

    /** This state must be the published one. */
    public Steering next(Collection<Site> sites, Snapshot snapshot, Selectors selectors, Instant now) {
        Set<ChipRef> shared = new HashSet<>();
        sites.forEach(site -> site.gatedChips().stream()
                .filter(chip -> site.held().on(chip.index()).stream().anyMatch(Booking.Share.class::isInstance))
                .forEach(chip -> shared.add(new ChipRef(site.name(), chip.index()))));
        Placer placer = new Placer(sites, shared, open, selectors);
        Map<String, Attempt> nextAttempts = plan(snapshot, placer, now);

        Set<ChipRef> nextOpen = new HashSet<>(shared);
        nextAttempts.values().forEach(attempt -> nextOpen.addAll(attempt.chips()));
        Set<String> undecided = snapshot.waiting().stream()
                .filter(pod -> nextAttempts.containsKey(pod.ref().uid()))
                .filter(pod -> !pod.unschedulable()
                        || requireNonNull(nextAttempts.get(pod.ref().uid())).isPromising())
                .map(pod -> pod.ref().uid())
                .collect(toSet());
        Map<ChipRef, Closing> nextClosing = new HashMap<>();
        closing.forEach((chip, state) -> state.next(undecided, now).ifPresent(still -> nextClosing.put(chip, still)));
        open.forEach(chip -> nextClosing.put(chip, Closing.UNPUBLISHED));
        nextClosing.keySet().removeAll(nextOpen);
        return new Steering(nextOpen, nextClosing, nextAttempts);
    }

    private Map<String, Attempt> plan(Snapshot snapshot, Placer placer, Instant now) {
        boolean contended = snapshot.waiting().stream()
                .anyMatch(pod -> pod.wantsExclusive() && pod.shares().isEmpty());
        Map<String, Attempt> planned = new HashMap<>();
        for (WaitingPod pod : snapshot.waiting()) {
            if (pod.shares().isEmpty()) {
                continue;
            }
            Attempt attempt = attempts.getOrDefault(pod.ref().uid(), Attempt.first(now));
            if (attempt.hasFailed(pod.unschedulable(), snapshot.lastAllocation(), now)) {
                attempt = attempt.givenUp(contended, now);
            }
            if (!attempt.isResting(now)) {
                Set<ChipRef> chips = placer.place(pod, attempt.chips(), attempt.tried());
                if (chips.isEmpty() && !attempt.tried().isEmpty()) {
                    attempt = attempt.startingOver();
                    chips = placer.place(pod, Set.of(), Set.of());
                }
                attempt = attempt.on(chips, now);
            }
            planned.put(pod.ref().uid(), attempt);
        }
        return planned;
    }

    /** After a failed write the node may show either state, so what was open in either has yet to close. */
    public Steering unpublishedOn(Set<String> nodes, Steering before) {
        Set<ChipRef> mayBeOpen = new HashSet<>(open);
        before.open.stream().filter(chip -> nodes.contains(chip.node())).forEach(mayBeOpen::add);
        return new Steering(mayBeOpen, closing, attempts);
    }

    public Map<Integer, Gate> gatesOf(Site site) {
        return site.gatedChips().stream().collect(toMap(ChipLayout::index, chip -> {
            ChipRef ref = new ChipRef(site.name(), chip.index());
            if (open.contains(ref)) {
                return Gate.OPEN;
            }
            return closing.containsKey(ref) ? Gate.CLOSING : Gate.EXCLUSIVE;
        }));
    }

    /** How long until the passing of time alone could change something. */
    public Duration nextLook() {
        if (!closing.isEmpty()) {
            return Duration.ofMillis(100);
        }
        return Duration.ofSeconds(attempts.isEmpty() ? 30 : 1);
    }
}
