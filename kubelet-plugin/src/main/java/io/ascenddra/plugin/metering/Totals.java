package io.ascenddra.plugin.metering;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.usage.BillingKey;
import io.ascenddra.api.usage.Metering;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Reservation;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The accumulated reservations of this node. Counting resumes for each claim where it stopped, so recomputing from any
 * stored state gives the same totals. Times are Unix milliseconds. The JSON property names belong to the stored format.
 *
 * @param startedAt earlier time is not counted, because totals that were lost may have included it
 * @param countedUntil by the UID of each claim in the ledger
 */
public record Totals(@JsonProperty("begun") long startedAt, Map<String, Long> countedUntil, List<Series> series) {
    public Totals {
        countedUntil = Map.copyOf(countedUntil);
        series = List.copyOf(series);
    }

    /** The sums are integers, so that they do not depend on how often they are updated. */
    public record Series(
            @JsonProperty("item") BillingKey key, long since, long lastUsed, long coreMillis, long mibMillis) {
        public Series {
            Stream.of(key.namespace(), key.deviceClass(), key.model(), key.policy())
                    .forEach(Objects::requireNonNull);
        }

        private Series plus(Series more) {
            return new Series(key, since, more.lastUsed, coreMillis + more.coreMillis, mibMillis + more.mibMillis);
        }

        boolean isSameAs(Series other) {
            return key.equals(other.key) && since == other.since;
        }
    }

    static Totals beginningAt(long now) {
        return new Totals(now, Map.of(), List.of());
    }

    Totals countedTo(long now, List<Entry> entries) {
        Map<BillingKey, Series> sums = new LinkedHashMap<>();
        series.forEach(known -> sums.put(known.key, known));
        Map<String, Long> counted = new HashMap<>();
        for (Entry entry : entries) {
            long from = countFrom(entry, now);
            // If the clock is set back, the same interval must not be counted twice.
            long to = Math.max(from, now);
            for (Reservation reservation : Reservation.of(entry)) {
                ReservedResources reserved = reservation.resources();
                BillingKey key = new BillingKey(
                        reservation.namespace(), reserved.deviceClass(), reserved.model(), reserved.policy());
                long mib = reserved.memory().count() / Bytes.MIB.count();
                sums.merge(
                        key,
                        new Series(key, from, to, reserved.cores() * (to - from), mib * (to - from)),
                        Series::plus);
                counted.put(entry.uid(), to);
            }
        }
        sums.values().removeIf(sum -> now - sum.lastUsed > Metering.KEPT.toMillis());
        return new Totals(startedAt, counted, List.copyOf(sums.values()));
    }

    private long countFrom(Entry entry, long now) {
        return Stream.concat(Stream.ofNullable(entry.usage().since()), Stream.ofNullable(countedUntil.get(entry.uid())))
                .reduce(Math::max)
                .map(from -> Math.max(from, startedAt))
                .orElse(now);
    }
}
