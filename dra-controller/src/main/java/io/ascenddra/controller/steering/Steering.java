package io.ascenddra.controller.steering;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.ChipMode;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.placement.UnfitCache;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.controller.cache.ClusterSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Which chips are open to shares. Before Kubernetes 1.36.2 an allocated share does not keep the scheduler from
 * allocating the same chip's card, so only one kind of a chip's devices is allocatable at a time.
 *
 * <p>Opening is one write: an exclusive allocation that is still in flight blocks the share through the counters.
 * Closing has a race. The decision for a share can be in flight for seconds with no trace in any claim, so a closing
 * chip has no allocatable device until every pod that could be behind such a decision is placed or unschedulable.
 *
 * @param on while steering is off, every chip counts as open, so that turning it on closes them as safely as any other. Only pods that take seats are then planned for
 */
public record Steering(
        boolean on, Set<ChipRef> open, Map<ChipRef, PendingClose> closing, SteeringPlan plan, UnfitCache unfitCache) {

    /** Takes over from an earlier leader. Any chip that may have been open or closing must go through the closing state. */
    public static Steering resuming(Map<String, Set<Integer>> mayBeOpen) {
        Set<ChipRef> open = new HashSet<>();
        mayBeOpen.forEach((node, chips) -> chips.forEach(chip -> open.add(new ChipRef(node, chip))));
        return new Steering(true, open, Map.of(), SteeringPlan.NONE, new UnfitCache());
    }

    /** This state must be the published one. */
    public Steering next(ClusterSnapshot snapshot, DeviceMatcher matcher, Instant now) {
        boolean steered = snapshot.nodes().stream().allMatch(NodeDevices::steered);
        Set<ChipRef> shared = new HashSet<>();
        snapshot.nodes()
                .forEach(node -> node.shareChips().stream()
                        .filter(chip ->
                                node.held().on(chip.index()).stream().anyMatch(ChipAllocation.Share.class::isInstance))
                        .forEach(chip -> shared.add(new ChipRef(node.name(), chip.index()))));
        UnfitCache nextCache = unfitCache.next();
        SharePlanner planner = new SharePlanner(snapshot, shared, open, matcher, nextCache);
        List<SteeredPod> pods = snapshot.pending().stream()
                .flatMap(pod -> SteeredPod.of(pod).stream())
                .filter(pod -> steered || pod.takesSeats())
                .toList();
        Predicate<SteeredPod> hasScheduler =
                pod -> snapshot.schedulers().contains(pod.source().pod().scheduler());
        SteeringPlan nextPlan = plan.next(
                planner.hasChips() ? pods.stream().filter(hasScheduler).toList() : List.of(),
                snapshot,
                closing.keySet(),
                planner,
                now);
        if (!steered) {
            return new Steering(false, allChips(snapshot), Map.of(), nextPlan, nextCache);
        }
        Set<ChipRef> nextOpen = new HashSet<>(shared);
        nextOpen.addAll(nextPlan.chips());

        // A scheduler that has not shown itself yet may still be deciding on a new pod.
        Instant recently = now.minus(PlacementAttempt.LONGEST_DECISION);
        Set<PodRef> undecided = nextPlan.undecided(pods.stream()
                .filter(hasScheduler.or(pod -> pod.source().pod().created().isAfter(recently)))
                .toList());
        Map<ChipRef, PendingClose> nextClosing = new HashMap<>();
        closing.forEach((chip, state) -> state.next(undecided, now).ifPresent(still -> nextClosing.put(chip, still)));
        open.forEach(chip -> nextClosing.put(chip, PendingClose.UNPUBLISHED));
        nextClosing.keySet().removeAll(nextOpen);
        return new Steering(true, nextOpen, nextClosing, nextPlan, nextCache);
    }

    private static Set<ChipRef> allChips(ClusterSnapshot snapshot) {
        return snapshot.nodes().stream()
                .flatMap(node -> node.shareChips().stream().map(chip -> new ChipRef(node.name(), chip.index())))
                .collect(toSet());
    }

    /** After a failed write the node may show either state, so what was open in either has yet to close. */
    public Steering unpublishedOn(Set<String> nodes, Steering before) {
        Set<ChipRef> mayBeOpen = new HashSet<>(open);
        before.open.stream().filter(chip -> nodes.contains(chip.node())).forEach(mayBeOpen::add);
        return new Steering(on, mayBeOpen, closing, plan, unfitCache);
    }

    /** Empty while steering is off. */
    public Map<Integer, ChipMode> modesOf(NodeDevices node) {
        return node.shareChips().stream()
                .filter(chip -> node.steered())
                .collect(toMap(ChipLayout::index, chip -> modeOf(new ChipRef(node.name(), chip.index()))));
    }

    ChipMode modeOf(ChipRef chip) {
        if (open.contains(chip)) {
            return ChipMode.OPEN;
        }
        return closing.containsKey(chip) ? ChipMode.CLOSING : ChipMode.EXCLUSIVE;
    }

    /** The seats that shares have taken, and one for each pending share or vNPU that is meant to go there. */
    public Map<DeviceName, Integer> seatsOf(NodeDevices node) {
        Map<DeviceName, Integer> seats = new HashMap<>(plan.seats().getOrDefault(node.name(), Map.of()));
        node.state().allocations().stream()
                .filter(allocated -> allocated.consumed().getOrDefault(Capacity.SEATS, 0L) > 0)
                .forEach(allocated -> seats.merge(allocated.device(), 1, Integer::sum));
        return seats;
    }

    /** The pods that could not be planned for, and why. */
    public Map<PodRef, RuntimeException> failures() {
        return plan.failures();
    }

    /** The time until the next timeout that could change the state. */
    public Duration recheckAfter() {
        if (!closing.isEmpty() || !plan.deferred().isEmpty()) {
            return Duration.ofMillis(100);
        }
        return Duration.ofSeconds(plan.attempts().isEmpty() ? 30 : 1);
    }
}
