package io.ascenddra.controller.steering;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.controller.snapshot.Snapshot;
import io.ascenddra.controller.snapshot.WaitingPod;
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
 * @param seats how many each chip puts out for waiting pods
 */
record Plan(Map<String, Attempt> attempts, Rest rest, Map<ChipRef, Integer> seats) {
    static final Plan NONE = new Plan(Map.of(), Rest.NONE, Map.of());

    Plan next(Snapshot snapshot, Set<ChipRef> closing, Placer placer, Instant now) {
        List<WaitingPod> pods = snapshot.waiting().stream()
                .filter(pod -> !pod.shares().isEmpty())
                .toList();
        Predicate<WaitingPod> overdue =
                pod -> attemptOf(pod).isOverdue(pod.unschedulable(), snapshot.lastAllocation(), now);
        boolean contended = snapshot.waiting().stream()
                .anyMatch(pod -> pod.wantsExclusive() && pod.shares().isEmpty());
        Rest nextRest = contended ? rest.next(closing, now) : Rest.NONE;
        if (contended
                && pods.stream()
                        .filter(overdue)
                        .anyMatch(pod -> attemptOf(pod).givenUp(now).repeats() > 0)) {
            nextRest = Rest.begin(chips(), now);
        }
        boolean resting = nextRest.lasts(now);

        Map<String, Attempt> next = new HashMap<>();
        for (WaitingPod pod : pods) {
            Attempt attempt = attemptOf(pod);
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
        Map<ChipRef, Integer> nextSeats = pods.stream()
                .filter(pod -> pod.seating().isPresent())
                .flatMap(pod -> requireNonNull(next.get(pod.ref().uid())).chips().stream())
                .collect(toMap(chip -> chip, chip -> 1, Integer::sum));
        return new Plan(next, nextRest, nextSeats);
    }

    Set<ChipRef> chips() {
        return attempts.values().stream()
                .flatMap(attempt -> attempt.chips().stream())
                .collect(toSet());
    }

    /** The pods for which the scheduler may be choosing a share right now. */
    Set<String> undecided(Snapshot snapshot) {
        return snapshot.waiting().stream()
                .filter(pod -> !pod.shares().isEmpty()
                        && (!pod.unschedulable() || attemptOf(pod).isPromising()))
                .map(pod -> pod.ref().uid())
                .collect(toSet());
    }

    private Attempt attemptOf(WaitingPod pod) {
        return attempts.getOrDefault(pod.ref().uid(), Attempt.FIRST);
    }

    private static Attempt place(WaitingPod pod, Attempt attempt, Placer placer, Instant now) {
        Set<ChipRef> chips = placer.place(pod, attempt.chips(), attempt.tried());
        return chips.isEmpty() && !attempt.tried().isEmpty()
                ? attempt.startingOver().on(placer.place(pod, Set.of(), Set.of()), now)
                : attempt.on(chips, now);
    }
}
