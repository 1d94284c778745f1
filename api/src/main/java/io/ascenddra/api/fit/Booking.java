package io.ascenddra.api.fit;

import io.ascenddra.api.claim.Quota;
import org.jspecify.annotations.Nullable;

/** What something holds, or wants to hold, on one chip. */
public sealed interface Booking {
    int chip();

    /** Who holds it, in words for an error message. */
    String holder();

    record Whole(int chip, String holder) implements Booking {}

    /** The vGroup is known once the vNPU exists. */
    record Partition(
            int chip,
            String holder,
            String template,
            @Nullable Integer group) implements Booking {}

    record Share(int chip, String holder, Quota quota) implements Booking {}
}
