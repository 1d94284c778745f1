package io.ascenddra.allocation.capacity;

import java.util.Locale;

/** The one way in which a chip is used at a time. */
public enum ChipUse {
    IDLE,
    WHOLE,
    PARTITIONED,
    SHARED;

    static ChipUse of(ChipAllocation booking) {
        if (booking instanceof ChipAllocation.Whole) {
            return WHOLE;
        }
        return booking instanceof ChipAllocation.Partition ? PARTITIONED : SHARED;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
