package io.ascenddra.cli.recommend;

import org.jspecify.annotations.Nullable;

/**
 * What Prometheus has of one request of a workload. Sizes and use are of one device.
 *
 * @param cores the highest 95th percentile that a device had on any day; null if it is not measured
 * @param memory the peak, in bytes; null if it is not measured
 * @param devices how many it has at the end of the period
 * @param refused whether any of the workload's shares refused an allocation or a process
 */
record Observed(
        Key key,
        Size bought,
        long chipMemory,
        @Nullable Double cores,
        @Nullable Double memory,
        int devices,
        double deviceSeconds,
        double throttledSeconds,
        boolean refused) {
    /** It has the model, because a percentage of one chip says nothing about another. */
    record Key(Workload workload, String container, String request, String model) {}
}
