package io.ascenddra.allocation.capacity;

import io.ascenddra.api.claim.ShareSize;
import org.jspecify.annotations.Nullable;

/** What one claim or one vNPU occupies, or would occupy, on one chip. */
public sealed interface ChipAllocation {
    int chip();

    /** Who holds it, in words for an error message. */
    String holder();

    record Whole(int chip, String holder) implements ChipAllocation {}

    /** The vGroup is known once the vNPU exists. */
    record Partition(
            int chip,
            String holder,
            String template,
            @Nullable Integer group) implements ChipAllocation {}

    record Share(int chip, String holder, ShareSize size) implements ChipAllocation {}

    /** Spare capacity. It takes nothing from the other kinds, so {@link NodeAllocations} never holds one. */
    record Loan(int chip, String holder, ShareSize size) implements ChipAllocation {}
}
