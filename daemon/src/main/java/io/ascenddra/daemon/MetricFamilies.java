package io.ascenddra.daemon;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds metrics with one series for each item of a collection. An item whose value is null has no series. */
public final class MetricFamilies<T> {
    private final MetricSnapshots.Builder all;
    private final Map<Labels, T> things = new LinkedHashMap<>();

    /** Of two items with the same labels only the first is reported, as a duplicate would fail the whole scrape. */
    public MetricFamilies(MetricSnapshots.Builder all, Collection<T> things, Function<T, Labels> labels) {
        this.all = all;
        things.forEach(thing -> this.things.putIfAbsent(labels.apply(thing), thing));
    }

    public MetricFamilies<T> gauge(String name, String help, Function<T, @Nullable Number> value) {
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
        each(
                value,
                (labels, number) -> gauge.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(labels)
                        .value(number)
                        .build()));
        all.metricSnapshot(gauge.build());
        return this;
    }

    public MetricFamilies<T> counter(String name, String help, Function<T, @Nullable Number> value) {
        CounterSnapshot.Builder counter =
                CounterSnapshot.builder().name(name.replaceFirst("_total$", "")).help(help);
        each(
                value,
                (labels, number) -> counter.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                        .labels(labels)
                        .value(number)
                        .build()));
        all.metricSnapshot(counter.build());
        return this;
    }

    private void each(Function<T, @Nullable Number> value, BiConsumer<Labels, Double> add) {
        things.forEach((labels, thing) -> {
            Number number = value.apply(thing);
            if (number != null) {
                add.accept(labels, number.doubleValue());
            }
        });
    }
}
