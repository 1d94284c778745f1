package io.ascenddra.controller.steering;

import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The chips that are kept open for one pending pod. The scheduler may refuse the node for reasons that steering does
 * not see, so an attempt that fails is given up for other chips, on other nodes first.
 *
 * @param chips empty if it fits nowhere, or during a {@link Backoff}
 * @param lastGivenUp the epoch if it never was
 * @param repeats how often it has failed on a node that it had failed on before
 */
record PlacementAttempt(Set<ChipRef> chips, Instant since, Set<ChipRef> tried, Instant lastGivenUp, int repeats) {
    static final PlacementAttempt FIRST = new PlacementAttempt(Set.of(), Instant.EPOCH, Set.of(), Instant.EPOCH, 0);

    /** A scheduling decision can stay in flight for 11 s. */
    static final Duration LONGEST_DECISION = Duration.ofSeconds(16);

    private static final Duration PATIENCE = Duration.ofSeconds(2);

    PlacementAttempt on(Set<ChipRef> planned, Instant now) {
        return planned.equals(chips) ? this : new PlacementAttempt(planned, now, tried, lastGivenUp, repeats);
    }

    boolean hasFailedBefore() {
        return lastGivenUp.isAfter(Instant.EPOCH);
    }

    /** Whether the scheduler is expected to place the pod, even if it was unschedulable before the chips were opened. */
    boolean isPromising() {
        return !chips.isEmpty() && !hasFailedBefore();
    }

    /** The more often it has failed, the longer it waits, as the scheduler's own backoff grows too. */
    boolean isOverdue(boolean unschedulable, Instant lastAllocation, Instant now) {
        return isOlderThan(
                isRefused(unschedulable, lastAllocation, now)
                        ? PATIENCE.multipliedBy(1L << Math.min(repeats, 3))
                        : LONGEST_DECISION,
                now);
    }

    /** Whether the scheduler has had time to use the chips, and has not. */
    boolean isUnused(boolean unschedulable, Instant lastAllocation, Instant now) {
        return isRefused(unschedulable, lastAllocation, now) && isOlderThan(PATIENCE, now);
    }

    /** A scheduler that is busy with other claims may not have reached this one yet. */
    private static boolean isRefused(boolean unschedulable, Instant lastAllocation, Instant now) {
        return unschedulable && now.isAfter(lastAllocation.plus(PATIENCE));
    }

    private boolean isOlderThan(Duration age, Instant now) {
        return !chips.isEmpty() && now.isAfter(since.plus(age));
    }

    PlacementAttempt givenUp(Instant now) {
        if (chips.isEmpty()) {
            return this;
        }
        Set<String> nodes = chips.stream().map(ChipRef::node).collect(toSet());
        int again = repeats + (tried.stream().anyMatch(chip -> nodes.contains(chip.node())) ? 1 : 0);
        return new PlacementAttempt(
                Set.of(), now, Stream.concat(tried.stream(), chips.stream()).collect(toSet()), now, again);
    }

    PlacementAttempt startingOver() {
        return new PlacementAttempt(chips, since, Set.of(), lastGivenUp, repeats + 1);
    }
}
