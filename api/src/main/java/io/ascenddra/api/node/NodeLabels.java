package io.ascenddra.api.node;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.Driver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The labels that describe a node's chips. The chart's policy ascend-dra-own-taint lists them too. */
public final class NodeLabels {
    private static final String MODEL = Driver.NAME + "/model";
    private static final String CHIP_COUNT = Driver.NAME + "/chip-count";
    private static final String DRIVER_VERSION = Driver.NAME + "/driver-version";
    private static final int LONGEST_VALUE = 63;

    public static final List<String> KEYS = List.of(MODEL, CHIP_COUNT, DRIVER_VERSION);

    private NodeLabels() {}

    /** None for a node without chips. A plugin that has stopped leaves its chips in the report. */
    public static Map<String, String> of(NodeReport report) {
        if (report.summary().chips() <= 0) {
            return Map.of();
        }
        Map<String, String> labels = new HashMap<>(Map.of(
                MODEL, asValue(report.summary().model()),
                CHIP_COUNT, Integer.toString(report.summary().chips()),
                DRIVER_VERSION, asValue(requireNonNullElse(report.driverVersion(), ""))));
        labels.values().removeIf(String::isEmpty);
        return labels;
    }

    /** The Ascend driver may report any text. */
    private static String asValue(String text) {
        String allowed = text.replaceAll("[^\\w.-]+", "_").replaceFirst("^[_.-]+", "");
        return allowed.substring(0, Math.min(allowed.length(), LONGEST_VALUE)).replaceFirst("[_.-]+$", "");
    }
}
