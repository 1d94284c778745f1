package io.ascenddra.cli.recommend;

import static java.util.Comparator.comparingInt;

import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.usage.prometheus.PrometheusApi;
import io.ascenddra.cli.usage.prometheus.PrometheusApi.Sample;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** Reads a period backwards, a day at a time, so that no query's cost grows with the period. Use it once. */
final class HistoryReader {
    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration HOUR = Duration.ofHours(1);

    private final PrometheusApi prometheus;
    private final Workloads workloads;
    private final UsageQueries queries;

    private final Map<Observed.Key, Double> chipMemory = new HashMap<>();
    private final Map<Observed.Key, Size> bought = new HashMap<>();
    private final Map<Observed.Key, Double> cores = new HashMap<>();
    private final Map<Observed.Key, Double> memory = new HashMap<>();
    private final Map<Observed.Key, Double> devices = new HashMap<>();
    private final Map<Observed.Key, Double> coresHeld = new HashMap<>();
    private final Map<Observed.Key, Double> memoryHeld = new HashMap<>();
    private final Map<Observed.Key, Double> runningSeconds = new HashMap<>();
    private final Map<Observed.Key, Double> deviceSeconds = new HashMap<>();
    private final Map<Observed.Key, Double> throttledSeconds = new HashMap<>();
    private final Set<Workload> refused = new HashSet<>();

    /** {@code onlyRefused} are the workloads that were refused memory, and ended before any scrape. */
    record History(List<Observed> requests, List<Workload> onlyRefused) {}

    HistoryReader(PrometheusApi prometheus, Workloads workloads, Optional<String> namespace) {
        this.prometheus = prometheus;
        this.workloads = workloads;
        queries = new UsageQueries(
                prometheus.selector(), namespace, prometheus.servers().size() > 1, Duration.ZERO);
    }

    History read(Instant from, Instant to) {
        boolean hasChips = !prometheus.query(queries.anyChips(), to).isEmpty();
        readSizes(queries, to);
        addSums(devices, queries.devices(), to);
        addSums(coresHeld, queries.coresHeld(), to);
        addSums(memoryHeld, queries.memoryHeld(), to);
        Instant firstHour = from.plus(HOUR);
        for (Instant end = to; end.isAfter(from); end = end.minus(DAY)) {
            UsageQueries day = dayWithin(from, end);
            hasChips = hasChips || !prometheus.query(day.anyChips(), end).isEmpty();
            readDay(day, end);
            if (end.isAfter(firstHour)) {
                addPeaks(cores, dayWithin(firstHour, end).coresInBusiestHour(), end);
            }
        }
        if (!hasChips) {
            throw new RefusedException(
                    "Prometheus has none of the plugin's metrics from %s to %s; check that it scrapes the driver, and --prometheus-selector"
                            .formatted(from, to));
        }
        Set<Workload> onlyRefused = new HashSet<>(refused);
        bought.keySet().forEach(key -> onlyRefused.remove(key.workload()));
        return new History(
                bought.entrySet().stream()
                        .map(entry -> observed(entry.getKey(), entry.getValue()))
                        .toList(),
                List.copyOf(onlyRefused));
    }

    private UsageQueries dayWithin(Instant from, Instant end) {
        return queries.over(Collections.min(List.of(DAY, Duration.between(from, end))));
    }

    private void readDay(UsageQueries day, Instant end) {
        addPeaks(cores, day.coresUsed(), end);
        addPeaks(memory, day.memoryUsed(), end);
        prometheus
                .query(day.refusals(), end)
                .forEach(sample -> refused.add(key(sample).workload()));
        addSums(deviceSeconds, day.deviceSeconds(), end);
        addSums(runningSeconds, day.runningSeconds(), end);
        addSums(throttledSeconds, day.throttledSeconds(), end);
        if (!Stream.of(memory, deviceSeconds).allMatch(seen -> bought.keySet().containsAll(seen.keySet()))) {
            readSizes(day, end);
        }
    }

    /** Keeps the sizes of a later window. Of several in one window, as in a rollout, it takes the largest. */
    private void readSizes(UsageQueries window, Instant end) {
        Map<Map<String, String>, Double> bytes = highest(prometheus.query(window.memoryBought(), end));
        Map<Observed.Key, Size> sizes = new HashMap<>();
        for (Sample sample : prometheus.query(window.coresBought(), end)) {
            Size size = new Size(
                    sample.label("type"),
                    sample.label("policy"),
                    "",
                    (int) sample.value(),
                    bytes.getOrDefault(sample.labels(), 0.0).longValue());
            sizes.merge(
                    key(sample),
                    size,
                    BinaryOperator.maxBy(comparingInt(Size::cores).thenComparingLong(Size::memory)));
        }
        sizes.forEach(bought::putIfAbsent);
        Map<Observed.Key, Double> chips = new HashMap<>();
        prometheus
                .query(window.chipMemory(), end)
                .forEach(sample -> chips.merge(key(sample), sample.value(), Math::min));
        chips.forEach(chipMemory::putIfAbsent);
    }

    private void addPeaks(Map<Observed.Key, Double> peaks, String query, Instant end) {
        prometheus.query(query, end).forEach(sample -> peaks.merge(key(sample), sample.value(), Math::max));
    }

    private void addSums(Map<Observed.Key, Double> sums, String query, Instant end) {
        highest(prometheus.query(query, end))
                .forEach((labels, value) -> sums.merge(key(new Sample(labels, value)), value, Double::sum));
    }

    /** Joins the answers of Prometheus' replicas. */
    private static Map<Map<String, String>, Double> highest(List<Sample> samples) {
        Map<Map<String, String>, Double> values = new HashMap<>();
        samples.forEach(sample -> values.merge(sample.labels(), sample.value(), Math::max));
        return values;
    }

    private Observed.Key key(Sample sample) {
        return new Observed.Key(
                workloads.of(sample.label(UsageQueries.NAMESPACE), sample.label(UsageQueries.STEM)),
                sample.label(UsageQueries.CONTAINER),
                sample.label("request"),
                sample.label("model"));
    }

    private Observed observed(Observed.Key key, Size size) {
        double chip = Math.max(1, chipMemory.getOrDefault(key, (double) size.memory()));
        return new Observed(
                key,
                size,
                (long) chip,
                cores.get(key),
                memory.get(key),
                devices.getOrDefault(key, 0.0).intValue(),
                Math.max(coresHeld.getOrDefault(key, 0.0) / 100, memoryHeld.getOrDefault(key, 0.0) / chip),
                deviceSeconds.getOrDefault(key, 0.0),
                runningSeconds.getOrDefault(key, 0.0),
                throttledSeconds.getOrDefault(key, 0.0),
                refused.contains(key.workload()));
    }
}
