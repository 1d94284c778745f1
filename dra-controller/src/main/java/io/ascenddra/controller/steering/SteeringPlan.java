package io.ascenddra.controller.steering;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.cache.ClusterSnapshot;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Which chips are kept open for which pending pods.
 *
 * @param seats how many are provided for pending pods, by node and device
 * @param unfit why each pod that has no chips fits nowhere
 * @param failures the pods that could not be planned for, which affects no other pod
 * @param deferred the pods whose planning goes on in the next reconcile
 */
record SteeringPlan(
        Map<PodRef, PlacementAttempt> attempts,
        Backoff backoff,
        Map<String, Map<DeviceName, Integer>> seats,
        Map<PodRef, Placement.Reason> unfit,
        Map<PodRef, RuntimeException> failures,
        Set<PodRef> deferred) {
    static final SteeringPlan NONE = new SteeringPlan(Map.of(), Backoff.NONE, Map.of(), Map.of(), Map.of(), Set.of());

    /** {@code pods} are the snapshot's steered ones. */
    SteeringPlan next(
            List<SteeredPod> pods, ClusterSnapshot snapshot, Set<ChipRef> closing, SharePlanner planner, Instant now) {
        Backoff nextBackoff = nextBackoff(pods, snapshot, closing, now);
        SteeringPlan next = new SteeringPlan(
                new HashMap<>(), nextBackoff, planner.seats(), new HashMap<>(), new HashMap<>(), new HashSet<>());
        Predicate<PlacementAttempt> paused = attempt -> nextBackoff.lasts(now) && attempt.hasFailedBefore();
        for (SteeredPod pod : pods) {
            PlacementAttempt attempt = attemptOf(pod);
            boolean ends =
                    attempt.isOverdue(pod.unschedulable(), snapshot.lastAllocation(), now) || paused.test(attempt);
            next.attempts.put(pod.ref(), ends ? attempt.givenUp(now) : attempt);
        }
        // The pod that failed last is planned last, so that a pod which cannot run does not block one which can.
        pods.stream()
                .filter(pod -> !paused.test(next.attemptOf(pod)))
                .sorted(comparing(pod -> next.attemptOf(pod).lastGivenUp()))
                .toList()
                .forEach(pod -> next.plan(pod, planner, now));
        return next;
    }

    /** Those to open to shares. */
    Set<ChipRef> chips() {
        return attempts.values().stream()
                .flatMap(attempt -> attempt.chips().stream())
                .filter(chip -> !seatsVnpuOn(chip))
                .collect(toSet());
    }

    /** The pods for which the scheduler may be choosing a share right now. */
    Set<PodRef> undecided(List<SteeredPod> pods) {
        return pods.stream()
                .filter(pod -> !pod.unschedulable() || attemptOf(pod).isPromising())
                .map(SteeredPod::ref)
                .collect(toSet());
    }

    /**
     * When a pod first finds no card or vNPU, the chips that failing pods hold are released at once. After that they are
     * released whenever an attempt fails again on the same node.
     */
    private Backoff nextBackoff(List<SteeredPod> pods, ClusterSnapshot snapshot, Set<ChipRef> closing, Instant now) {
        Set<PodRef> steered = pods.stream().map(SteeredPod::ref).collect(toSet());
        List<PodDemand> contenders = snapshot.pending().stream()
                .filter(pod -> !steered.contains(pod.ref())
                        && !Set.of(DeviceType.SHARE, DeviceType.SPARE).containsAll(pod.types()))
                .toList();
        if (contenders.isEmpty()) {
            return Backoff.NONE;
        }
        Set<PodRef> refused = contenders.stream()
                .filter(pod -> pod.pod().unschedulable())
                .map(PodDemand::ref)
                .collect(toSet());
        boolean first = !backoff.beneficiaries().containsAll(refused);
        boolean begins = pods.stream().anyMatch(pod -> {
            PlacementAttempt attempt = attemptOf(pod);
            return (first && attempt.isUnused(pod.unschedulable(), snapshot.lastAllocation(), now))
                    || (attempt.isOverdue(pod.unschedulable(), snapshot.lastAllocation(), now)
                            && attempt.givenUp(now).repeats() > 0);
        });
        return begins ? Backoff.begin(chips(), refused, now) : backoff.next(closing, now);
    }

    private void plan(SteeredPod pod, SharePlanner planner, Instant now) {
        PlacementAttempt attempt = attemptOf(pod);
        try {
            Optional<SharePlanner.Choice> choice = planner.choose(pod, attempt.chips(), attempt.tried());
            if (choice.filter(found -> found.chips().isEmpty()).isPresent()
                    && !attempt.tried().isEmpty()) {
                attempt = attempt.startingOver();
                choice = planner.choose(pod, Set.of(), Set.of());
            }
            if (choice.isEmpty()) {
                deferred.add(pod.ref());
                return;
            }
            attempts.put(pod.ref(), attempt.on(choice.get().chips(), now));
            choice.map(SharePlanner.Choice::unfit).ifPresent(reason -> unfit.put(pod.ref(), reason));
        } catch (RuntimeException e) {
            attempts.remove(pod.ref());
            failures.put(pod.ref(), e);
        }
    }

    private boolean seatsVnpuOn(ChipRef chip) {
        return seats.getOrDefault(chip.node(), Map.of()).keySet().stream()
                .anyMatch(device -> device instanceof DeviceName.Partition && device.chip() == chip.chip());
    }

    private PlacementAttempt attemptOf(SteeredPod pod) {
        return attempts.getOrDefault(pod.ref(), PlacementAttempt.FIRST);
    }
}
