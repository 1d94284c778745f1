package io.ascenddra.plugin.metering;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.ascenddra.api.Digest;
import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.settings.Billing;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts counted usage into the node's records: one for each day, and more on a day with many claims. */
final class RecordWriter {
    /** Bounds the size of a write. */
    private static final int MAX_INTERVALS = 1000;

    private final String node;
    private final Billing billing;
    private final MeterState state;
    private final List<NodeUsage> records;
    private long made;

    RecordWriter(String node, Billing billing, MeterState state) {
        this.node = node;
        this.billing = billing;
        this.state = state;
        records = new ArrayList<>(state.records());
        made = state.recordsMade();
    }

    RecordWriter add(List<Interval> intervals) {
        Map<LocalDate, List<Interval>> byDay = intervals.stream()
                .flatMap(this::splitAtMidnight)
                .collect(groupingBy(part -> dayOf(part.from()), TreeMap::new, toList()));
        byDay.forEach((day, parts) -> change(day, usage -> usage.with(extend(usage.intervals(), parts), usage.gaps())));
        return this;
    }

    RecordWriter addGaps(List<Gap> gaps) {
        for (Gap gap : gaps) {
            change(
                    dayOf(gap.to()),
                    usage -> usage.with(
                            usage.intervals(),
                            Stream.concat(usage.gaps().stream(), Stream.of(gap))
                                    .distinct()
                                    .toList()));
        }
        return this;
    }

    /** Takes back what was counted between the kubelet's last heartbeat and the news of its death. */
    RecordWriter remove(long from, long to) {
        records.replaceAll(usage -> usage.open()
                ? usage.with(
                        usage.intervals().stream()
                                .flatMap(interval -> Stream.concat(
                                        interval.within(0, from).stream(),
                                        interval.within(to, Long.MAX_VALUE).stream()))
                                .toList(),
                        usage.gaps())
                : usage);
        return this;
    }

    /** Closes the records that are full, or whose day has been counted. {@code countedUntil} is null if no claim runs. */
    MeterState finish(long now, @Nullable Long countedUntil) {
        LocalDate today = dayOf(now);
        LocalDate firstUncounted = dayOf(requireNonNullElse(countedUntil, now));
        records.replaceAll(usage -> usage.intervals().size() >= MAX_INTERVALS
                        || usage.day().isBefore(firstUncounted)
                        || usage.day().isAfter(today)
                ? usage.closed()
                : usage.countedTo(usage.open() ? countedUntil : null));
        if (countedUntil != null) {
            change(today, usage -> usage.countedTo(countedUntil));
        }
        return state();
    }

    MeterState state() {
        return state.withRecords(records, made);
    }

    private Stream<Interval> splitAtMidnight(Interval interval) {
        return billing.daysOf(interval.from(), interval.to())
                .flatMap(day ->
                        interval.within(billing.startMillis(day), billing.startMillis(day.plusDays(1))).stream());
    }

    /** A device that stays reserved extends its interval. Two devices with equal intervals are interchangeable. */
    private static List<Interval> extend(List<Interval> known, List<Interval> parts) {
        List<Interval> all = new ArrayList<>(known);
        Map<Interval, Deque<Integer>> byEnd = new HashMap<>();
        for (int i = 0; i < all.size(); i++) {
            Interval interval = all.get(i);
            byEnd.computeIfAbsent(interval.during(interval.to(), interval.to()), end -> new ArrayDeque<>())
                    .add(i);
        }
        for (Interval part : parts) {
            Integer index = byEnd.getOrDefault(part.during(part.from(), part.from()), new ArrayDeque<>())
                    .poll();
            if (index == null) {
                all.add(part);
            } else {
                all.set(index, part.during(all.get(index).from(), part.to()));
            }
        }
        return all;
    }

    private void change(LocalDate day, UnaryOperator<NodeUsage> change) {
        for (int i = 0; i < records.size(); i++) {
            if (records.get(i).open() && records.get(i).day().equals(day)) {
                records.set(i, change.apply(records.get(i)));
                return;
            }
        }
        String name = day + "-node-" + Digest.of((node + " " + state.startedAt() + " " + made++).getBytes(UTF_8));
        records.add(change.apply(
                new NodeUsage(name, day, billing.retentionDays(), node, true, null, List.of(), List.of())));
    }

    private LocalDate dayOf(long time) {
        return billing.dayOf(Instant.ofEpochMilli(time));
    }
}
