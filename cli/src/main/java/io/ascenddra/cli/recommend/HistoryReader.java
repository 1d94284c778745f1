package io.ascenddra.cli.recommend;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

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
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;

/** Reads a period backwards, a day at a time, so that no query's cost grows with the period. Use it once. */
final class HistoryReader {
    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration HOUR = Duration.ofHours(1);
    private static final BinaryOperator<Size> LARGER =
            BinaryOperator.maxBy(comparingInt(Size::cores).thenComparingLong(Size::memory));

    private final PrometheusApi prometheus;
    private final Workloads workloads;
    private final UsageQueries queries;

    private final Map<Observed.Key, Observed> requests = new HashMap<>();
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
        read(queries.devices(), to, (seen, count) -> seen.devices += count);
        read(queries.coresHeld(), to, (seen, cores) -> seen.coresHeld += cores);
        read(queries.memoryHeld(), to, (seen, bytes) -> seen.memoryHeld += bytes);
        Instant firstHour = from.plus(HOUR);
        for (Instant end = to; end.isAfter(from); end = end.minus(DAY)) {
            UsageQueries day = dayWithin(from, end);
            hasChips = hasChips || !prometheus.query(day.anyChips(), end).isEmpty();
            readDay(day, end);
            if (end.isAfter(firstHour)) {
                readCores(dayWithin(firstHour, end).coresInBusiestHour(), end);
            }
        }
        if (!hasChips) {
            throw new RefusedException(
                    "Prometheus has none of the plugin's metrics from %s to %s; check that it scrapes the driver, and --prometheus-selector"
                            .formatted(from, to));
        }
        List<Observed> sized =
                requests.values().stream().filter(Observed::hasSize).toList();
        sized.forEach(seen -> seen.refused = refused.contains(seen.key.workload()));
        sized.forEach(seen -> refused.remove(seen.key.workload()));
        return new History(sized, List.copyOf(refused));
    }

    private UsageQueries dayWithin(Instant from, Instant end) {
        return queries.over(Collections.min(List.of(DAY, Duration.between(from, end))));
    }

    private void readDay(UsageQueries day, Instant end) {
        readCores(day.coresUsed(), end);
        read(
                day.memoryUsed(),
                end,
                (seen, bytes) -> seen.memory = Math.max(bytes, requireNonNullElse(seen.memory, bytes)));
        answers(day.refusals(), end).keySet().forEach(labels -> refused.add(workload(labels)));
        read(day.deviceSeconds(), end, (seen, seconds) -> seen.deviceSeconds += seconds);
        read(day.throttledSeconds(), end, (seen, seconds) -> seen.throttledSeconds += seconds);
        Map<Observed, Double> running = new HashMap<>();
        read(
                day.runningSeconds(),
                end,
                (seen, seconds) ->
                        running.merge(seen, seconds, seen.key.workload().isIndexed() ? Math::max : Double::sum));
        running.forEach((seen, seconds) -> seen.runningSeconds += seconds);
        if (!requests.values().stream().allMatch(Observed::hasSize)) {
            readSizes(day, end);
        }
    }

    private void readCores(String query, Instant end) {
        read(query, end, (seen, cores) -> seen.cores = Math.max(cores, requireNonNullElse(seen.cores, cores)));
    }

    /** Keeps the sizes of a later window. Of several in one window, as in a rollout, it takes the largest. */
    private void readSizes(UsageQueries window, Instant end) {
        Set<Observed> settled =
                requests.values().stream().filter(Observed::hasSize).collect(toSet());
        Map<Map<String, String>, Double> bytes = answers(window.memoryBought(), end);
        answers(window.coresBought(), end).forEach((labels, cores) -> {
            Observed seen = request(labels);
            if (!settled.contains(seen)) {
                long memory = bytes.getOrDefault(labels, 0.0).longValue();
                seen.bought = LARGER.apply(
                        new Size(label(labels, "type"), label(labels, "policy"), "", cores.intValue(), memory),
                        seen.bought);
            }
        });
        // Shards answer with equal labels, and here the lowest counts.
        for (Sample chip : prometheus.query(window.chipMemory(), end)) {
            Observed seen = request(chip.labels());
            if (!settled.contains(seen)) {
                seen.smallestChip = Math.min(chip.value(), requireNonNullElse(seen.smallestChip, chip.value()));
            }
        }
    }

    private void read(String query, Instant end, BiConsumer<Observed, Double> add) {
        answers(query, end).forEach((labels, value) -> add.accept(request(labels), value));
    }

    /** By labels. It joins the answers of Prometheus' replicas. */
    private Map<Map<String, String>, Double> answers(String query, Instant end) {
        return prometheus.query(query, end).stream().collect(toMap(Sample::labels, Sample::value, Math::max));
    }

    private Observed request(Map<String, String> labels) {
        return requests.computeIfAbsent(
                new Observed.Key(
                        workload(labels),
                        label(labels, UsageQueries.CONTAINER),
                        label(labels, "request"),
                        label(labels, "model")),
                Observed::new);
    }

    private Workload workload(Map<String, String> labels) {
        return workloads.of(label(labels, UsageQueries.NAMESPACE), label(labels, UsageQueries.STEM));
    }

    private static String label(Map<String, String> labels, String name) {
        return labels.getOrDefault(name, "");
    }
}
