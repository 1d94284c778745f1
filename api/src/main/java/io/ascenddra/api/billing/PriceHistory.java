package io.ascenddra.api.billing;

import io.ascenddra.api.settings.Price;
import io.ascenddra.api.usage.BillingKey;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every list of prices that the settings have had. Usage costs what the list of its time says, so a later change or a
 * rollback leaves past bills as they are.
 *
 * @param changes in the order of their times
 */
public record PriceHistory(List<Change> changes) implements BillingRecord {
    public static final String NAME = "prices";
    public static final PriceHistory NONE = new PriceHistory(List.of());

    public PriceHistory {
        changes = List.copyOf(changes);
    }

    /** A change of the settings, or with {@code repriced}, new prices for the earlier usage of those days. */
    public record Change(
            long at, List<Price> prices, @Nullable Days repriced) {}

    /** Both are included. */
    public record Days(LocalDate first, LocalDate last) {
        boolean contains(LocalDate day) {
            return !day.isBefore(first) && !day.isAfter(last);
        }
    }

    public static PriceHistory of(Optional<NpuUsage> stored) {
        return stored.map(object -> BillingFormat.read(object, PriceHistory.class))
                .orElse(NONE);
    }

    @Override
    public String name() {
        return NAME;
    }

    /** Returns an equal history if these are the latest settings already. */
    public PriceHistory withSettings(List<Price> prices, long now) {
        List<Price> latest = changes.stream()
                .filter(change -> change.repriced == null)
                .map(Change::prices)
                .reduce(List.of(), (earlier, later) -> later);
        return latest.equals(prices) ? this : plus(now, prices, null);
    }

    public PriceHistory withRepricing(Days days, List<Price> prices, long now) {
        return plus(now, prices, days);
    }

    private PriceHistory plus(long now, List<Price> prices, @Nullable Days repriced) {
        // The clocks of two writers may differ.
        long at = changes.isEmpty() ? now : Math.max(now, changes.get(changes.size() - 1).at);
        return new PriceHistory(Stream.concat(changes.stream(), Stream.of(new Change(at, prices, repriced)))
                .toList());
    }

    /** Usage that had no price at its time takes the first one that the settings give it later. */
    public Optional<Price> priceOf(BillingKey key, LocalDate day, long time) {
        List<Change> candidates = new ArrayList<>();
        for (Change change : changes) {
            boolean later = change.at > time;
            if (change.repriced == null ? !later : later && change.repriced.contains(day)) {
                candidates.clear();
                candidates.add(change);
            } else if (change.repriced == null) {
                candidates.add(change);
            }
        }
        return candidates.stream()
                .flatMap(change -> Price.of(key, day, change.prices).stream())
                .findFirst();
    }

    /** The same for two times between which no price changed. */
    public int changesUntil(long time) {
        int count = changes.size();
        while (count > 0 && changes.get(count - 1).at > time) {
            count--;
        }
        return count;
    }

    /** Cuts the interval at each change. */
    public List<Total> split(Interval interval) {
        List<Total> parts = new ArrayList<>();
        long from = interval.from();
        for (Change change : changes.subList(changesUntil(from), changesUntil(interval.to() - 1))) {
            interval.within(from, change.at).ifPresent(part -> parts.add(part.total()));
            from = change.at;
        }
        parts.add(interval.during(from, interval.to()).total());
        return parts;
    }
}
