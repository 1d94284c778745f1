package io.ascenddra.allocation.capacity;

import java.util.Locale;

/** The one way in which a chip is used at a time. */
public enum ChipUse {
    IDLE,
    WHOLE,
    PARTITIONED,
    SHARED;

    /** A loan needs its chip to be idle or shared, as a share does. */
    static ChipUse of(ChipAllocation allocation) {
        if (allocation instanceof ChipAllocation.Whole) {
            return WHOLE;
        }
        return allocation instanceof ChipAllocation.Partition ? PARTITIONED : SHARED;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
