package io.ascenddra.api.fit;

import java.util.Locale;

/** The one way in which a chip is used at a time. */
public enum ChipUse {
    IDLE,
    WHOLE,
    PARTITIONED,
    SHARED;

    static ChipUse of(Booking booking) {
        if (booking instanceof Booking.Whole) {
            return WHOLE;
        }
        return booking instanceof Booking.Partition ? PARTITIONED : SHARED;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
