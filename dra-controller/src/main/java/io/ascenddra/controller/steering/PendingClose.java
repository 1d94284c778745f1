package io.ascenddra.controller.steering;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A chip whose share has been withheld.
 *
 * @param since null until that is published, as the wait means nothing before
 * @param awaited the pods for which the scheduler may have chosen it before it saw that
 */
record PendingClose(@Nullable Instant since, Set<String> awaited) {
    static final PendingClose UNPUBLISHED = new PendingClose(null, Set.of());

    /** For the scheduler to see the slice, and for this controller to see the pods that it was working on. */
    private static final Duration GRACE = Duration.ofMillis(500);

    /** Empty once it is safe to offer the chip's card again. */
    Optional<PendingClose> next(Set<String> undecided, Instant now) {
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
