package io.ascenddra.controller.steering;

import io.ascenddra.allocation.request.PodRef;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A chip whose share has been withheld.
 *
 * @param since when the slice update succeeded, or null; the grace period starts then
 * @param awaited the pods for which the scheduler may have chosen the chip before it saw the update
 */
record PendingClose(@Nullable Instant since, Set<PodRef> awaited) {
    static final PendingClose UNPUBLISHED = new PendingClose(null, Set.of());

    /** For the scheduler to see the slice, and for this controller to see the pods that it was working on. */
    private static final Duration GRACE = Duration.ofMillis(500);

    /** Empty once it is safe to make the chip's card allocatable again. */
    Optional<PendingClose> next(Set<PodRef> undecided, Instant now) {
        if (since == null) {
            return Optional.of(new PendingClose(now, undecided));
        }
        if (now.isBefore(since.plus(GRACE))) {
            return Optional.of(new PendingClose(since, undecided));
        }
        boolean waiting = !Collections.disjoint(awaited, undecided)
                && now.isBefore(since.plus(PlacementAttempt.LONGEST_DECISION));
        return waiting ? Optional.of(this) : Optional.empty();
    }
}
