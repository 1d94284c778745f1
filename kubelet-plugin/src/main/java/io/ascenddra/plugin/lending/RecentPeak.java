package io.ascenddra.plugin.lending;

import io.ascenddra.api.Bytes;
import java.time.Duration;
import java.time.Instant;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;

/** The most memory that one owner has used in the last window. */
final class RecentPeak {
    /** Bounds the number of levels to remember, however long the window is. */
    private static final Bytes STEP = Bytes.mib(16);

    private final Duration window;
    private final Instant firstSeen;
    private final NavigableMap<Long, Instant> lastSeenAt = new TreeMap<>();
    private Instant lastSeen;

    RecentPeak(Duration window, Instant now) {
        this.window = window;
        firstSeen = now;
        lastSeen = now;
    }

    void add(long bytes, Instant now) {
        lastSeen = now;
        lastSeenAt.values().removeIf(seen -> seen.plus(window).isBefore(now));
        lastSeenAt.put(new Bytes(bytes).roundedUpTo(STEP).count(), now);
    }

    /** Empty until it has been measured for a whole window. */
    OptionalLong bytes() {
        return lastSeen.isBefore(firstSeen.plus(window)) ? OptionalLong.empty() : OptionalLong.of(lastSeenAt.lastKey());
    }
}
