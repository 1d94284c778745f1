package io.ascenddra.controller.steering;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.device.DeviceName;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.PendingPod;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Which chips are kept open for which waiting pods.
 *
 * @param attempts by pod UID
 * @param seats how many are put out for waiting pods, by node and device
 */
record SteeringPlan(Map<String, PlacementAttempt> attempts, Backoff rest, Map<String, Map<DeviceName, Integer>> seats) {
    static final SteeringPlan NONE = new SteeringPlan(Map.of(), Backoff.NONE, Map.of());

    SteeringPlan next(ClusterSnapshot snapshot, Set<ChipRef> closing, SharePlanner placer, Instant now) {
        List<PendingPod> pods = snapshot.waiting().stream()
                .filter(pod -> !pod.steered().isEmpty())
                .toList();
        Predicate<PendingPod> overdue =
                pod -> attemptOf(pod).isOverdue(pod.unschedulable(), snapshot.lastAllocation(), now);
        boolean contended = snapshot.waiting().stream()
                .anyMatch(pod -> pod.wantsExclusive() && pod.steered().isEmpty());
        Backoff nextRest = contended ? rest.next(closing, now) : Backoff.NONE;
        if (contended
                && pods.stream()
                        .filter(overdue)
                        .anyMatch(pod -> attemptOf(pod).givenUp(now).repeats() > 0)) {
            nextRest = Backoff.begin(chips(), now);
        }
        boolean resting = nextRest.lasts(now);

        Map<String, PlacementAttempt> next = new HashMap<>();
        for (PendingPod pod : pods) {
            PlacementAttempt attempt = attemptOf(pod);
            boolean ends = overdue.test(pod) || (resting && attempt.hasFailedBefore());
            next.put(pod.ref().uid(), ends ? attempt.givenUp(now) : attempt);
        }
        // The pod that failed last books last, so that one which cannot run holds no room against one which can.
        pods.stream()
                .sorted(comparing(
                        pod -> requireNonNull(next.get(pod.ref().uid())).lastGivenUp()))
                .forEach(pod -> next.computeIfPresent(
                        pod.ref().uid(),
                        (uid, attempt) ->
                                resting && attempt.hasFailedBefore() ? attempt : place(pod, attempt, placer, now)));
        return new SteeringPlan(next, nextRest, placer.seats());
    }

    /** Those to open to shares. */
    Set<ChipRef> chips() {
        return attempts.values().stream()
                .flatMap(attempt -> attempt.chips().stream())
                .filter(chip -> !seatsVnpuOn(chip))
                .collect(toSet());
    }

    /** The pods for which the scheduler may be choosing a share right now. */
    Set<String> undecided(ClusterSnapshot snapshot) {
        return snapshot.waiting().stream()
                .filter(pod -> !pod.steered().isEmpty()
                        && (!pod.unschedulable() || attemptOf(pod).isPromising()))
                .map(pod -> pod.ref().uid())
                .collect(toSet());
    }

    private boolean seatsVnpuOn(ChipRef chip) {
        return seats.getOrDefault(chip.node(), Map.of()).keySet().stream()
                .anyMatch(device -> device instanceof DeviceName.Partition && device.chip() == chip.chip());
    }

    private PlacementAttempt attemptOf(PendingPod pod) {
        return attempts.getOrDefault(pod.ref().uid(), PlacementAttempt.FIRST);
    }

    private static PlacementAttempt place(PendingPod pod, PlacementAttempt attempt, SharePlanner placer, Instant now) {
        Set<ChipRef> chips = placer.place(pod, attempt.chips(), attempt.tried());
        return chips.isEmpty() && !attempt.tried().isEmpty()
                ? attempt.startingOver().on(placer.place(pod, Set.of(), Set.of()), now)
                : attempt.on(chips, now);
    }
}
