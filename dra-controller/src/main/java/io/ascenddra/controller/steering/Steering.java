package io.ascenddra.controller.steering;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.ChipMode;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.fabric8.kubernetes.api.model.Quantity;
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
 */
public record Steering(Set<ChipRef> open, Map<ChipRef, PendingClose> closing, SteeringPlan plan) {
    public static final Steering START = new Steering(Set.of(), Map.of(), SteeringPlan.NONE);

    /** Takes over from an earlier leader: any chip that may have been open or closing must close properly. */
    public static Steering resuming(Map<String, Set<Integer>> mayBeOpen) {
        Set<ChipRef> open = new HashSet<>();
        mayBeOpen.forEach((node, chips) -> chips.forEach(chip -> open.add(new ChipRef(node, chip))));
        return new Steering(open, Map.of(), SteeringPlan.NONE);
    }

    /** This state must be the published one. */
    public Steering next(
            Collection<NodeDevices> sites, ClusterSnapshot snapshot, SelectorEvaluator selectors, Instant now) {
        Set<ChipRef> shared = new HashSet<>();
        sites.forEach(site -> site.gatedChips().stream()
                .filter(chip -> site.held().on(chip.index()).stream().anyMatch(ChipAllocation.Share.class::isInstance))
                .forEach(chip -> shared.add(new ChipRef(site.name(), chip.index()))));
        SteeringPlan nextPlan =
                plan.next(snapshot, closing.keySet(), new SharePlanner(sites, shared, open, selectors), now);

        Set<ChipRef> nextOpen = new HashSet<>(shared);
        nextOpen.addAll(nextPlan.chips());
        Set<String> undecided = nextPlan.undecided(snapshot);
        Map<ChipRef, PendingClose> nextClosing = new HashMap<>();
        closing.forEach((chip, state) -> state.next(undecided, now).ifPresent(still -> nextClosing.put(chip, still)));
        open.forEach(chip -> nextClosing.put(chip, PendingClose.UNPUBLISHED));
        nextClosing.keySet().removeAll(nextOpen);
        return new Steering(nextOpen, nextClosing, nextPlan);
    }

    /** After a failed write the node may show either state, so what was open in either has yet to close. */
    public Steering unpublishedOn(Set<String> nodes, Steering before) {
        Set<ChipRef> mayBeOpen = new HashSet<>(open);
        before.open.stream().filter(chip -> nodes.contains(chip.node())).forEach(mayBeOpen::add);
        return new Steering(mayBeOpen, closing, plan);
    }

    public Map<Integer, ChipMode> gatesOf(NodeDevices site) {
        return site.gatedChips().stream().collect(toMap(ChipLayout::index, chip -> {
            ChipRef ref = new ChipRef(site.name(), chip.index());
            if (open.contains(ref)) {
                return ChipMode.OPEN;
            }
            return closing.containsKey(ref) ? ChipMode.CLOSING : ChipMode.EXCLUSIVE;
        }));
    }

    /** The seats that shares have taken, and one for each waiting share or vNPU that is meant to go there. */
    public Map<DeviceName, Integer> seatsOf(NodeDevices site) {
        Map<DeviceName, Integer> seats = new HashMap<>(plan.seats().getOrDefault(site.name(), Map.of()));
        for (AllocatedDevice allocation : site.node().allocations()) {
            Quantity taken = allocation.consumed().get(Capacity.SEATS);
            if (taken != null && Quantities.wholeNumber(taken) > 0) {
                seats.merge(allocation.device(), 1, Integer::sum);
            }
        }
        return seats;
    }

    /** How long until the passing of time alone could change something. */
    public Duration nextLook() {
        if (!closing.isEmpty()) {
            return Duration.ofMillis(100);
        }
        return Duration.ofSeconds(plan.attempts().isEmpty() ? 30 : 1);
    }
}
