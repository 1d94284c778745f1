package io.ascenddra.api.billing;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The totals of a day, or a part of them if they are too many for one object.
 *
 * @param merged the names of the {@link NodeUsage} records that it includes. Any that still exist must be ignored
 * @param importedNodes the nodes whose {@link Gap.Cause#BEFORE_RECORDS} it fills for this day
 */
public record DailyUsage(
        String name,
        LocalDate day,
        int retentionDays,
        List<Total> totals,
        List<Gap> gaps,
        List<String> merged,
        List<String> importedNodes)
        implements DayRecord {
    public DailyUsage {
        totals = List.copyOf(totals);
        gaps = List.copyOf(gaps);
        merged = List.copyOf(merged);
        importedNodes = List.copyOf(importedNodes);
    }

    public static DailyUsage empty(String name, LocalDate day) {
        return new DailyUsage(name, day, 0, List.of(), List.of(), List.of(), List.of());
    }

    @Override
    public DailyUsage onlyFor(String namespace) {
        return new DailyUsage(
                name,
                day,
                retentionDays,
                totals.stream()
                        .filter(total -> total.key().namespace().equals(namespace))
                        .toList(),
                gaps.stream().filter(gap -> gap.concerns(namespace)).toList(),
                merged,
                importedNodes);
    }

    /** Adds the records that it does not include yet. There is one total for each key between two changes of prices. */
    public DailyUsage plus(List<NodeUsage> records, PriceHistory prices) {
        Map<List<?>, Total> sums = new LinkedHashMap<>();
        Consumer<Total> add =
                total -> sums.merge(List.of(total.key(), prices.changesUntil(total.from())), total, Total::plus);
        totals.forEach(add);
        Set<String> names = new LinkedHashSet<>(merged);
        List<Gap> allGaps = new ArrayList<>(gaps);
        int retention = retentionDays;
        for (NodeUsage usage : records) {
            if (names.add(usage.name())) {
                usage.intervals().forEach(interval -> prices.split(interval).forEach(add));
                allGaps.addAll(usage.gaps());
                retention = Math.max(retention, usage.retentionDays());
            }
        }
        return new DailyUsage(
                name, day, retention, List.copyOf(sums.values()), allGaps, List.copyOf(names), importedNodes);
    }
}
