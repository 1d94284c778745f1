package io.ascenddra.cli.usage.prometheus;

import io.ascenddra.api.usage.BillingKey;
import io.ascenddra.api.usage.Metering;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Reads one counter's series forward in time. A series never decreases, so usage is the difference of two samples.
 * PromQL's {@code increase()} would extrapolate at the ends.
 */
final class CounterReader {
    /** A series that began up to this long before a day may have its first scrape within the day. */
    private static final Duration FIRST_SCRAPE = Duration.ofMinutes(10);

    private final Prometheus prometheus;
    private final String name;
    private final Map<Map<String, String>, Double> last;

    /** A late node has a series whose start Prometheus lacks. What that had counted by then is left out. */
    record Growth(Map<BillingKey, Double> amounts, Set<String> lateNodes) {}

    CounterReader(Prometheus prometheus, String name, Instant start) {
        this.prometheus = prometheus;
        this.name = name;
        last = new HashMap<>(prometheus.extreme(Prometheus.Extreme.MAX, name, start.minus(Metering.KEPT), start));
    }

    Growth next(Instant from, Instant to) {
        Map<Map<String, String>, Double> now = prometheus.extreme(Prometheus.Extreme.MAX, name, from, to);
        Set<String> lateNodes = new HashSet<>();
        if (now.keySet().stream().anyMatch(series -> beganEarlier(series, from))) {
            prometheus.extreme(Prometheus.Extreme.MIN, name, from, to).forEach((series, first) -> {
                if (beganEarlier(series, from)) {
                    last.put(series, first);
                    lateNodes.add(series.getOrDefault("node", ""));
                }
            });
        }
        Map<BillingKey, Double> growth = new HashMap<>();
        now.forEach((series, value) -> {
            double before = last.getOrDefault(series, 0.0);
            growth.merge(billingKey(series), Math.max(0, value - before), Double::sum);
            last.put(series, Math.max(before, value));
        });
        return new Growth(growth, lateNodes);
    }

    private boolean beganEarlier(Map<String, String> series, Instant from) {
        String since = series.getOrDefault("since", "");
        return !last.containsKey(series)
                && !(since.matches("\\d{1,12}")
                        && Long.parseLong(since) >= from.minus(FIRST_SCRAPE).getEpochSecond());
    }

    private static BillingKey billingKey(Map<String, String> series) {
        UnaryOperator<String> label = key -> series.getOrDefault(key, "");
        return new BillingKey(
                label.apply("namespace"), label.apply("class"), label.apply("model"), label.apply("policy"));
    }
}
