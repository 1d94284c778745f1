package io.ascenddra.controller.steering;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.request.PodRef;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;

/**
 * A pause in which no chip is kept open for any pod that has failed before. Without it, a few pods that can never run
 * could always keep some chip open, and starve a claim for all of a node's cards.
 *
 * @param released the chips that were released at its start and have yet to close
 * @param beneficiaries the pods that found no card or vNPU when it began
 */
record Backoff(Set<ChipRef> released, Set<PodRef> beneficiaries, Instant until) {
    static final Backoff NONE = new Backoff(Set.of(), Set.of(), Instant.EPOCH);

    /** Long enough for the scheduler to give the closed chips to another pod. */
    private static final Duration LENGTH = Duration.ofSeconds(3);

    static Backoff begin(Set<ChipRef> released, Set<PodRef> beneficiaries, Instant now) {
        return new Backoff(released, beneficiaries, now.plus(LENGTH));
    }

    /** The pause starts only when the chips have closed. */
    Backoff next(Set<ChipRef> closing, Instant now) {
        return released.isEmpty()
                ? this
                : begin(released.stream().filter(closing::contains).collect(toSet()), beneficiaries, now);
    }

    boolean lasts(Instant now) {
        return now.isBefore(until);
    }
}
