package io.ascenddra.cli.recommend;

import org.jspecify.annotations.Nullable;

/**
 * What Prometheus has of one request of a workload. Sizes and use are of one device.
 *
 * @param cores the highest that a device had as a day's 95th percentile or as an hour's mean; null if it is not measured
 * @param memory the peak, in bytes; null if it is not measured
 * @param devices how many it has at the end of the period
 * @param chipsHeld by those devices, which can differ in size
 * @param runningSeconds for how long it had any device. The pods of different stems each count
 * @param refused whether any of the workload's shares refused an allocation or a process
 */
record Observed(
        Key key,
        Size bought,
        long chipMemory,
        @Nullable Double cores,
        @Nullable Double memory,
        int devices,
        double chipsHeld,
        double deviceSeconds,
        double runningSeconds,
        double throttledSeconds,
        boolean refused) {
    /** It has the model, because a percentage of one chip says nothing about another. */
    record Key(Workload workload, String container, String request, String model) {}
}
