package io.ascenddra.api.node;

import io.ascenddra.api.Driver;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The node labels that withhold single chips. The label's value is the reason; {@code false} disables the label. */
public final class ChipLabels {
    private static final String PREFIX = Driver.NAME + "/withhold";

    private ChipLabels() {}

    public static String key(int chip) {
        return PREFIX + "-chip-" + chip;
    }

    public static Optional<String> whyWithheld(Map<String, String> labels, int chip) {
        return Optional.ofNullable(labels.get(key(chip)))
                .filter(value -> !value.equals("false"))
                .map(value -> "an operator took it out of service" + (value.isEmpty() ? "" : ": " + value));
    }

    /** The label keys that have the withhold prefix but name none of these chips. */
    public static List<String> stray(Map<String, String> labels, List<Chip> chips) {
        return labels.keySet().stream()
                .filter(key ->
                        key.startsWith(PREFIX) && chips.stream().noneMatch(chip -> key.equals(key(chip.index()))))
                .toList();
    }
}
