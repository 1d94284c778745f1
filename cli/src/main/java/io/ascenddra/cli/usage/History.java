package io.ascenddra.cli.usage;

import io.ascenddra.api.usage.BillingKey;
import io.ascenddra.api.usage.Metering;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The capacity that was reserved in each of several consecutive spans. A metering series never decreases, so usage is
 * the difference of two samples. PromQL's {@code increase()} would extrapolate at a span's ends.
 *
 * @param incomplete whether Prometheus lacks the start of a series that is older than the first span
 */
record History(List<Reserved> reserved, boolean incomplete) {
    /** A series that began up to this long before the first span may have its first scrape within the span. */
    private static final Duration FIRST_SCRAPE = Duration.ofMinutes(10);

    record Reserved(BillingKey billingKey, Span span, double coreSeconds, double gibSeconds) {}

    static History read(Prometheus prometheus, List<Span> spans) {
        Counter cores =
                new Counter(prometheus, Metering.CORE_SECONDS, spans.get(0).from());
        Counter memory =
                new Counter(prometheus, Metering.GIB_SECONDS, spans.get(0).from());
        List<Reserved> reserved = new ArrayList<>();
        for (Span span : spans) {
            Map<BillingKey, Double> coreSeconds = cores.growthIn(span);
            memory.growthIn(span).forEach((billingKey, gibSeconds) -> {
                if (gibSeconds > 0) {
                    reserved.add(new Reserved(billingKey, span, coreSeconds.getOrDefault(billingKey, 0.0), gibSeconds));
                }
            });
        }
        return new History(reserved, cores.incomplete || memory.incomplete);
    }

    History of(String namespace) {
        return new History(
                reserved.stream()
                        .filter(part -> part.billingKey.namespace().equals(namespace))
                        .toList(),
                incomplete);
    }

    /** Reads one counter's series forward in time. */
    private static final class Counter {
        private final Prometheus prometheus;
        private final String name;
        private final Instant start;
        private final Map<Map<String, String>, Double> last;
        private boolean incomplete;

        Counter(Prometheus prometheus, String name, Instant start) {
            this.prometheus = prometheus;
            this.name = name;
            this.start = start;
            last = new HashMap<>(
                    prometheus.extreme(Prometheus.Extreme.MAX, name, new Span(start.minus(Metering.KEPT), start)));
        }

        Map<BillingKey, Double> growthIn(Span span) {
            Map<Map<String, String>, Double> now = prometheus.extreme(Prometheus.Extreme.MAX, name, span);
            if (now.keySet().stream().anyMatch(this::hasMissingHistory)) {
                incomplete = true;
                prometheus.extreme(Prometheus.Extreme.MIN, name, span).forEach((series, first) -> {
                    if (hasMissingHistory(series)) {
                        last.put(series, first);
                    }
                });
            }
            Map<BillingKey, Double> growth = new HashMap<>();
            now.forEach((series, value) -> {
                double before = last.getOrDefault(series, 0.0);
                growth.merge(billingKey(series), Math.max(0, value - before), Double::sum);
                last.put(series, Math.max(before, value));
            });
            return growth;
        }

        private boolean hasMissingHistory(Map<String, String> series) {
            String since = series.getOrDefault("since", "");
            return !last.containsKey(series)
                    && !(since.matches("\\d{1,12}")
                            && Long.parseLong(since)
                                    >= start.minus(FIRST_SCRAPE).getEpochSecond());
        }

        private static BillingKey billingKey(Map<String, String> series) {
            UnaryOperator<String> label = key -> series.getOrDefault(key, "");
            return new BillingKey(
                    label.apply("namespace"), label.apply("class"), label.apply("model"), label.apply("policy"));
        }
    }
}
