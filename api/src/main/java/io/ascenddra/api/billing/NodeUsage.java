package io.ascenddra.api.billing;

import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One node's usage, exact to the millisecond. Each write replaces the whole record, so a repeated one counts nothing
 * twice.
 *
 * @param open whether the plugin may still add to it
 * @param countedUntil how far the node's running claims have been counted; null if it has none, or the record is closed
 */
public record NodeUsage(
        String name,
        LocalDate day,
        int retentionDays,
        String node,
        boolean open,
        @Nullable Long countedUntil,
        List<Interval> intervals,
        List<Gap> gaps)
        implements DayRecord {
    public NodeUsage {
        intervals = List.copyOf(intervals);
        gaps = List.copyOf(gaps);
    }

    public NodeUsage with(List<Interval> newIntervals, List<Gap> newGaps) {
        return new NodeUsage(name, day, retentionDays, node, open, countedUntil, newIntervals, newGaps);
    }

    @Override
    public NodeUsage onlyFor(String namespace) {
        return with(
                intervals.stream()
                        .filter(interval -> interval.key().namespace().equals(namespace))
                        .toList(),
                gaps.stream().filter(gap -> gap.concerns(namespace)).toList());
    }

    public NodeUsage countedTo(@Nullable Long time) {
        return new NodeUsage(name, day, retentionDays, node, open, time, intervals, gaps);
    }

    public NodeUsage closed() {
        return new NodeUsage(name, day, retentionDays, node, false, null, intervals, gaps);
    }
}
