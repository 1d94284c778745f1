package io.ascenddra.plugin.metering;

import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.settings.Billing;
import io.ascenddra.api.usage.BillingKey;
import io.ascenddra.plugin.ledger.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Format 1 of the meter's file, which had only the counters.
 *
 * @param countedUntil by the UID of a claim
 */
record TotalsV1(long begun, Map<String, Long> countedUntil, List<SeriesV1> series) {
    record SeriesV1(BillingKey item, long since, long lastUsed, long coreMillis, long mibMillis) {}

    /**
     * Brings the counters up to {@code now}, as Prometheus has seen more of them than was saved, and leaves them there.
     * The records begin at the same instant.
     */
    MeterState migrate(String node, Billing billing, List<Entry> entries, long now) {
        List<Interval> unsaved = new ArrayList<>();
        for (Entry entry : entries) {
            long from = Stream.of(entry.usage().since(), countedUntil.get(entry.uid()))
                    .filter(Objects::nonNull)
                    .reduce(Math::max)
                    .orElse(now);
            unsaved.addAll(ClaimCounter.intervals(entry, Map.of(), Set.of(), Math.max(from, begun), now));
        }
        List<Series> saved = series.stream()
                .map(old -> new Series(old.item, false, old.since, old.lastUsed, old.coreMillis, old.mibMillis))
                .toList();
        MeterState state = MeterState.beginningAt(now, MeterState.Takeover.CLOSE)
                .withCounts(Map.of(), Series.add(saved, unsaved, false));
        return new RecordWriter(node, billing, state)
                .addGaps(List.of(new Gap(Gap.Cause.BEFORE_RECORDS, node, "", begun, now)))
                .state();
    }
}
