package io.ascenddra.plugin.metering;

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
 * All that has been reserved on this node. Each claim is counted on from where it was left, so counting again from any
 * stored state gives the same totals. Times are Unix milliseconds.
 *
 * @param begun nothing before this is counted: it may be in totals that were lost
 * @param countedUntil by the UID of each claim in the ledger
 */
public record Totals(long begun, Map<String, Long> countedUntil, List<Series> series) {
    public Totals {
        countedUntil = Map.copyOf(countedUntil);
        series = List.copyOf(series);
    }

    /** Whole numbers, so that the sum does not depend on how often it is taken. */
    public record Series(BillingKey item, long since, long lastUsed, long coreMillis, long mibMillis) {
        public Series {
            Stream.of(item.namespace(), item.deviceClass(), item.model(), item.policy())
                    .forEach(Objects::requireNonNull);
        }

        private Series plus(Series more) {
            return new Series(item, since, more.lastUsed, coreMillis + more.coreMillis, mibMillis + more.mibMillis);
        }

        boolean isSameAs(Series other) {
            return item.equals(other.item) && since == other.since;
        }
    }

    static Totals beginningAt(long now) {
        return new Totals(now, Map.of(), List.of());
    }

    Totals countedTo(long now, List<Entry> entries) {
        Map<BillingKey, Series> sums = new LinkedHashMap<>();
        series.forEach(known -> sums.put(known.item, known));
        Map<String, Long> counted = new HashMap<>();
        for (Entry entry : entries) {
            long from = countFrom(entry, now);
            // A clock that is set back must not count the same time again.
            long to = Math.max(from, now);
            for (Reservation reservation : Reservation.of(entry)) {
                ReservedResources bought = reservation.purchase();
                BillingKey item =
                        new BillingKey(reservation.namespace(), bought.deviceClass(), bought.model(), bought.policy());
                long mib = bought.memory().count() / Bytes.MIB.count();
                sums.merge(
                        item,
                        new Series(item, from, to, bought.cores() * (to - from), mib * (to - from)),
                        Series::plus);
                counted.put(entry.uid(), to);
            }
        }
        sums.values().removeIf(sum -> now - sum.lastUsed > Metering.KEPT.toMillis());
        return new Totals(begun, counted, List.copyOf(sums.values()));
    }

    private long countFrom(Entry entry, long now) {
        return Stream.concat(
                        Stream.ofNullable(entry.receipt().since()), Stream.ofNullable(countedUntil.get(entry.uid())))
                .reduce(Math::max)
                .map(from -> Math.max(from, begun))
                .orElse(now);
    }
}
