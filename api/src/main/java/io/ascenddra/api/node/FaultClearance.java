package io.ascenddra.api.node;

import io.ascenddra.api.Driver;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * The Node annotation with which an operator clears a chip's fault history. The plugin acts once on each new value, so
 * the annotation can stay. A fault that is still active keeps the chip withheld.
 */
public final class FaultClearance {
    private FaultClearance() {}

    public static String key(int chip) {
        return Driver.NAME + "/clear-faults-chip-" + chip;
    }

    /** The annotation to merge into the Node. The time only makes the value new; no clock is compared with it. */
    public static Map<String, String> request(int chip, Instant now) {
        return Map.of(key(chip), now.toString());
    }

    public static Optional<String> requested(Map<String, String> annotations, int chip) {
        return Optional.ofNullable(annotations.get(key(chip)));
    }
}
