package io.ascenddra.controller.steering;

import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The chips that are kept open for one waiting pod. The scheduler may refuse the node for reasons that steering does
 * not see, so an attempt that leads nowhere is given up for other chips, on other nodes first.
 *
 * @param chips empty if it fits nowhere, or while it rests
 * @param since when it began; in the future while it rests
 * @param failed whether an attempt for this pod has ever been given up
 * @param repeats how often it has failed on a node that it had failed on before
 */
record Attempt(Set<ChipRef> chips, Instant since, Set<ChipRef> tried, boolean failed, int repeats) {
    /** A decision has been seen to stay in flight for 11 s. */
    static final Duration LONGEST_DECISION = Duration.ofSeconds(16);

    private static final Duration PATIENCE = Duration.ofSeconds(2);
    /** Long enough for the chips to close and for the scheduler to give them to another pod. */
    private static final Duration REST = Duration.ofSeconds(3);

    static Attempt first(Instant now) {
        return new Attempt(Set.of(), now, Set.of(), false, 0);
    }

    Attempt on(Set<ChipRef> planned, Instant now) {
        return planned.equals(chips) ? this : new Attempt(planned, now, tried, failed, repeats);
    }

    /** Whether the scheduler is expected to place the pod, whatever it said of it before the chips were opened. */
    boolean isPromising() {
        return !chips.isEmpty() && !failed;
    }

    boolean isResting(Instant now) {
        return chips.isEmpty() && now.isBefore(since);
    }

    /** A scheduler that is busy with other claims may just not have come to this one. */
    boolean hasFailed(boolean unschedulable, Instant lastAllocation, Instant now) {
        boolean refused = unschedulable && now.isAfter(lastAllocation.plus(PATIENCE));
        Duration patience = refused ? PATIENCE.multipliedBy(1L << Math.min(repeats, 3)) : LONGEST_DECISION;
        return !chips.isEmpty() && now.isAfter(since.plus(patience));
    }

    /** A pod that cannot run rests between attempts if others want cards or vNPUs, so that it starves none of them. */
    Attempt givenUp(boolean contended, Instant now) {
        Set<String> nodes = chips.stream().map(ChipRef::node).collect(toSet());
        int again = repeats + (tried.stream().anyMatch(chip -> nodes.contains(chip.node())) ? 1 : 0);
        Set<ChipRef> all = Stream.concat(tried.stream(), chips.stream()).collect(toSet());
        return new Attempt(Set.of(), contended && again > 0 ? now.plus(REST) : now, all, true, again);
    }

    Attempt startingOver() {
        return new Attempt(chips, since, Set.of(), failed, repeats + 1);
    }
}
