package io.ascenddra.plugin.metering;

import io.ascenddra.api.billing.NodeUsage;
import java.util.List;
import java.util.Map;

/**
 * All that the meter keeps. Counting resumes for each claim at its cursor, so any saved state leads to the same usage.
 * Times are Unix milliseconds. The component names belong to the stored format.
 *
 * @param startedAt earlier time is not counted, because the records of an earlier meter may include it
 * @param cursors by the UID of a claim
 * @param records those that are open, or not yet stored in the cluster
 * @param recordsMade numbers the records' names
 */
record MeterState(
        long startedAt,
        Takeover takeover,
        Map<String, Cursor> cursors,
        List<Series> series,
        List<NodeUsage> records,
        long recordsMade) {
    /** What is left to do about the records that an earlier meter of this node left open. */
    enum Takeover {
        CLOSE,
        /** Also record a gap, because the earlier meter had counted usage that it did not store. */
        CLOSE_AND_MARK_GAP,
        DONE
    }

    MeterState {
        cursors = Map.copyOf(cursors);
        series = List.copyOf(series);
        records = List.copyOf(records);
    }

    static MeterState beginningAt(long now, Takeover takeover) {
        return new MeterState(now, takeover, Map.of(), List.of(), List.of(), 0);
    }

    MeterState withCounts(Map<String, Cursor> newCursors, List<Series> newSeries) {
        return new MeterState(startedAt, takeover, newCursors, newSeries, records, recordsMade);
    }

    MeterState withRecords(List<NodeUsage> newRecords, long made) {
        return new MeterState(startedAt, takeover, cursors, series, newRecords, made);
    }

    MeterState with(Takeover next) {
        return new MeterState(startedAt, next, cursors, series, records, recordsMade);
    }

    MeterState without(NodeUsage stored) {
        return withRecords(
                records.stream().filter(usage -> !usage.equals(stored)).toList(), recordsMade);
    }
}
