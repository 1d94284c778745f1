package io.ascenddra.api.node;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.Driver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The labels that describe a node's chips. The chart's policy ascend-dra-own-taint lists them too. */
public final class NodeLabels {
    private static final String MODEL = Driver.NAME + "/model";
    private static final String CHIP_COUNT = Driver.NAME + "/chip-count";
    private static final String DRIVER_VERSION = Driver.NAME + "/driver-version";
    private static final String SUPER_POD = Driver.NAME + "/super-pod";
    private static final int LONGEST_VALUE = 63;

    public static final List<String> KEYS = List.of(MODEL, CHIP_COUNT, DRIVER_VERSION, SUPER_POD);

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
        List<Long> superPods = report.chips().stream()
                .flatMap(chip -> Stream.ofNullable(chip.superPod()))
                .map(SuperPod::id)
                .distinct()
                .toList();
        if (superPods.size() == 1) {
            labels.put(SUPER_POD, superPods.get(0).toString());
        }
        labels.values().removeIf(String::isEmpty);
        return labels;
    }

    /** The Ascend driver may report any text. */
    private static String asValue(String text) {
        String allowed = text.replaceAll("[^\\w.-]+", "_").replaceFirst("^[_.-]+", "");
        return allowed.substring(0, Math.min(allowed.length(), LONGEST_VALUE)).replaceFirst("[_.-]+$", "");
    }
}
