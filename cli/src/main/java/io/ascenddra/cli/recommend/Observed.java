package io.ascenddra.cli.recommend;

import org.jspecify.annotations.Nullable;

/** What Prometheus has of one request of a workload, as {@link HistoryReader} adds it up. Memory is in bytes. */
final class Observed {
    /** It has the model, because a percentage of one chip says nothing about another. */
    record Key(Workload workload, String container, String request, String model) {}

    final Key key;
    /** Of one device, as are {@link #cores} and {@link #memory}. */
    Size bought = Size.UNKNOWN;
    /** The memory of the smallest chip on which it had that size. */
    @Nullable
    Double smallestChip;
    /** The highest that a device had as a day's 95th percentile or as an hour's mean; null if it is not measured. */
    @Nullable
    Double cores;
    /** The peak; null if it is not measured. */
    @Nullable
    Double memory;

    // The totals at the end of the period.
    double devices;
    double coresHeld;
    double memoryHeld;

    double deviceSeconds;
    double throttledSeconds;
    /** For how long it had any device. */
    double runningSeconds;
    /** Whether any of the workload's shares refused an allocation or a process. */
    boolean refused;

    Observed(Key key) {
        this.key = key;
    }

    boolean hasSize() {
        return !bought.equals(Size.UNKNOWN);
    }

    long chipMemory() {
        return Math.max(1, smallestChip == null ? bought.memory() : smallestChip.longValue());
    }

    /** By its devices, which can differ in size. */
    double chipsHeld() {
        return Math.max(coresHeld / 100, memoryHeld / chipMemory());
    }
}
