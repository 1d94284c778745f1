package io.ascenddra.cli.usage.prometheus;

import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.Total;
import io.ascenddra.api.billing.UsageKey;
import io.ascenddra.api.settings.Billing;
import io.ascenddra.api.usage.Metering;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Turns Prometheus' history into daily records, and works out for which nodes each of them is whole. */
public record HistoryImporter(Supplier<Prometheus> source, Billing billing, Instant now) {
    /** An upgraded plugin exports the final values of its old series once it has saved them. */
    private static final long FIRST_SAVE_MILLIS = 15_000;

    /** Whether a day that was imported before should be replaced, as after the upgrade of more nodes. */
    public static boolean improves(DailyUsage again, DailyUsage stored) {
        return again.importedNodes().size() > stored.importedNodes().size()
                && Set.copyOf(again.importedNodes()).containsAll(stored.importedNodes());
    }

    /** Reads every day that touches the period, up to the end of the last gap. Without a gap it asks Prometheus nothing. */
    public List<DailyUsage> read(Instant from, Instant to, List<Gap> gaps) {
        long end = gaps.stream().mapToLong(Gap::to).max().orElse(0);
        if (end <= from.toEpochMilli()) {
            return List.of();
        }
        Prometheus prometheus = source.get();
        Instant start = billing.startOf(billing.dayOf(from));
        CounterReader cores = new CounterReader(prometheus, Metering.CORE_SECONDS, start);
        CounterReader memory = new CounterReader(prometheus, Metering.GIB_SECONDS, start);
        Map<String, Instant> atEnd = prometheus.lastScrapes(start);
        List<DailyUsage> days = new ArrayList<>();
        for (LocalDate day : billing.daysOf(from.toEpochMilli(), Math.min(end, to.toEpochMilli()))
                .toList()) {
            Instant first = billing.startOf(day);
            Instant last = Collections.min(List.of(now, billing.startOf(day.plusDays(1))));
            Map<String, Instant> atStart = atEnd;
            atEnd = prometheus.lastScrapes(last);
            CounterReader.Growth coreSeconds = cores.next(first, last);
            CounterReader.Growth gibSeconds = memory.next(first, last);
            List<String> whole = wholeNodes(gaps, first, last, atStart, atEnd).stream()
                    .filter(node -> !gibSeconds.lateNodes().contains(node)
                            && !coreSeconds.lateNodes().contains(node))
                    .toList();
            List<Total> totals =
                    totals(coreSeconds, gibSeconds, first.toEpochMilli(), Math.min(end, last.toEpochMilli()));
            if (!totals.isEmpty() || !whole.isEmpty()) {
                days.add(new DailyUsage(
                        day + "-imported", day, billing.retentionDays(), totals, List.of(), List.of(), whole));
            }
        }
        return days;
    }

    /** A day's usage is the difference of two samples, so a node is whole if it was scraped at both of the day's ends. */
    private static SortedSet<String> wholeNodes(
            List<Gap> gaps, Instant first, Instant last, Map<String, Instant> atStart, Map<String, Instant> atEnd) {
        SortedSet<String> whole = new TreeSet<>();
        for (Gap gap : gaps) {
            Instant scraped = atEnd.get(gap.node());
            if (gap.within(first.toEpochMilli(), last.toEpochMilli()).isPresent()
                    && (gap.from() >= first.toEpochMilli() || atStart.containsKey(gap.node()))
                    && scraped != null
                    && (gap.to() > last.toEpochMilli() || scraped.toEpochMilli() >= gap.to() + FIRST_SAVE_MILLIS)) {
                whole.add(gap.node());
            }
        }
        return whole;
    }

    private static List<Total> totals(
            CounterReader.Growth coreSeconds, CounterReader.Growth gibSeconds, long from, long to) {
        List<Total> totals = new ArrayList<>();
        gibSeconds.amounts().forEach((key, amount) -> {
            if (amount > 0) {
                totals.add(new Total(
                        new UsageKey(key.namespace(), key.deviceClass(), key.model(), key.policy(), Map.of(), false),
                        from,
                        to,
                        Math.round(coreSeconds.amounts().getOrDefault(key, 0.0) * 1000),
                        Math.round(amount * 1024 * 1000)));
            }
        });
        return totals;
    }
}
