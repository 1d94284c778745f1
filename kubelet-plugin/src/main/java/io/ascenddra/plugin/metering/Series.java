package io.ascenddra.plugin.metering;

import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.settings.Billing;
import io.ascenddra.api.usage.BillingKey;
import io.ascenddra.api.usage.Metering;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The counters of one billing key, for Prometheus. They are integers, so that they do not depend on how often they are
 * updated. The component names belong to the stored format.
 *
 * @param recorded false for a series of format 1, which no longer grows, and whose usage is in no record
 */
public record Series(BillingKey key, boolean recorded, long since, long lastUsed, long coreMillis, long mibMillis) {
    static List<Series> add(List<Series> known, List<Interval> intervals, boolean recorded) {
        Map<List<?>, Series> sums = new LinkedHashMap<>();
        Stream<Series> added = intervals.stream()
                .map(Interval::total)
                .filter(total -> !total.key().broken())
                .map(total -> new Series(
                        total.key().billingKey(),
                        recorded,
                        total.from(),
                        total.to(),
                        total.coreMillis(),
                        total.mibMillis()));
        Stream.concat(known.stream(), added)
                .forEach(series -> sums.merge(List.of(series.key, series.recorded), series, Series::plus));
        return List.copyOf(sums.values());
    }

    /** A series that is in no record is kept as long as a record would be. */
    boolean hasExpired(long now, Billing billing) {
        return now - lastUsed > (recorded ? Metering.KEPT : Duration.ofDays(billing.retentionDays())).toMillis();
    }

    private Series plus(Series more) {
        return new Series(
                key,
                recorded,
                since,
                Math.max(lastUsed, more.lastUsed),
                coreMillis + more.coreMillis,
                mibMillis + more.mibMillis);
    }
}
