package io.ascenddra.cli.usage;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.DayRecord;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.PriceHistory;
import io.ascenddra.api.billing.Total;
import io.ascenddra.api.billing.UsageKey;
import io.ascenddra.api.settings.Price;
import io.ascenddra.cli.usage.Bill.Hours;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Sums the part of each record that falls in a period, and prices it. */
final class BillBuilder {
    private final Period period;
    private final PriceHistory prices;
    private final Optional<String> namespace;
    private final Map<List<?>, Optional<Price>> knownPrices = new HashMap<>();
    private final Map<Line, Total> sums = new HashMap<>();

    /** Usage with one price. Its sum is an integer, so the order of the records does not change a bill. */
    private record Line(UsageKey key, Optional<Price> price) {}

    BillBuilder(Period period, PriceHistory prices, Optional<String> namespace) {
        this.period = period;
        this.prices = prices;
        this.namespace = namespace;
    }

    void add(DayRecord usage) {
        long from = period.from().cut(usage.day());
        long to = period.to().cut(usage.day());
        if (usage instanceof NodeUsage node) {
            for (Interval interval : node.intervals()) {
                interval.within(from, to)
                        .ifPresent(part -> prices.split(part).forEach(total -> add(usage.day(), total)));
            }
        } else if (usage instanceof DailyUsage daily) {
            daily.totals().stream()
                    .filter(total -> from <= total.from() && total.from() < to)
                    .forEach(total -> add(usage.day(), total));
        }
    }

    private void add(LocalDate day, Total total) {
        UsageKey key = total.key();
        if (namespace.map(key.namespace()::equals).orElse(true)) {
            Optional<Price> price = knownPrices.computeIfAbsent(
                    List.of(key.deviceClass(), key.model(), key.policy(), day, prices.changesUntil(total.from())),
                    unused -> prices.priceOf(key.billingKey(), day, total.from()));
            sums.merge(new Line(key, price), total, Total::plus);
        }
    }

    Set<String> labelKeys() {
        return sums.keySet().stream()
                .flatMap(line -> line.key.labels().keySet().stream())
                .collect(toSet());
    }

    List<Bill.Row> rows(Grouping grouping) {
        Map<String[], Bill.Row> rows = new TreeMap<>(Arrays::compare);
        sums.forEach((line, total) -> {
            Hours hours = Hours.of(total);
            Hours billed = line.key.broken() ? Hours.NONE : hours;
            Bill.Row row = new Bill.Row(
                    grouping.billingKey(line.key),
                    grouping.labels(line.key),
                    billed,
                    line.price.map(billed::at).orElse(null),
                    line.price.isEmpty() ? billed : Hours.NONE,
                    line.key.broken() ? hours : Hours.NONE);
            rows.merge(row.names(grouping).toArray(String[]::new), row, Bill.Row::plus);
        });
        return rows.values().stream().map(Bill.Row::rounded).toList();
    }

    boolean hasPrice() {
        return sums.keySet().stream().anyMatch(line -> line.price.isPresent());
    }

    /** One warning for each class, policy and model. */
    List<String> unpriced() {
        Map<String, Total> byName = new TreeMap<>();
        sums.forEach((line, total) -> {
            UsageKey key = line.key;
            if (line.price.isEmpty() && !key.broken()) {
                byName.merge(
                        (key.deviceClass() + " " + key.policy()).strip() + " on " + key.model(), total, Total::plus);
            }
        });
        return byName.entrySet().stream()
                .map(entry -> "%s has no price from %s to %s; add one to settings.prices"
                        .formatted(
                                entry.getKey(),
                                Bill.time(entry.getValue().from()),
                                Bill.time(entry.getValue().to())))
                .toList();
    }
}
