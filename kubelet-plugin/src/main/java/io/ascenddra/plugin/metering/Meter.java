package io.ascenddra.plugin.metering;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Billing;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.Reservation;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts what the ledger's claims reserve over time. The state is saved before a claim is released, and the rest can be
 * recomputed from the ledger, so a crash loses nothing.
 */
public final class Meter {
    /** As often as the kubelet's heartbeat. When a node loses power, its claims are billed up to the last save. */
    private static final Duration SAVE_EVERY = Duration.ofSeconds(10);

    private static final Duration VIEW_EVERY = Duration.ofMinutes(1);
    private static final Duration VIEW_EVERY_WHILE_DEAD = Duration.ofSeconds(5);
    private static final Duration WAIT_FOR_VIEW = Duration.ofSeconds(3);

    private static final Duration WAIT_FOR_VIEW_AT_STOP = Duration.ofMillis(500);

    /** A release gets no second try, and the kubelet allows it 45 s. */
    private static final Duration WAIT_FOR_VIEW_AT_RELEASE = Duration.ofSeconds(10);

    /** The node that is metered. {@code chips} gives those that respond. */
    record Subject(String node, String pluginPod, Ledger ledger, Supplier<List<Chip>> chips) {}

    private final Subject subject;
    private final Billing billing;
    private final NodeViewCache views;
    private final InstantSource clock;
    private final MeterStore store;
    private long saveAt;

    /** Does not read the file yet, so that it does not delay the plugin's start. */
    Meter(Subject subject, Billing billing, Path stateDir, NodeViewCache views, InstantSource clock) {
        this.subject = subject;
        this.billing = billing;
        this.views = views;
        this.clock = clock;
        long started = clock.millis();
        List<Entry> atStart = subject.ledger.entries();
        store = new MeterStore(
                new MeterFile(stateDir.resolve("meter.json")),
                totals -> totals.migrate(subject.node, billing, atStart, started),
                damaged -> MeterState.beginningAt(
                        started,
                        damaged || !atStart.isEmpty()
                                ? MeterState.Takeover.CLOSE_AND_MARK_GAP
                                : MeterState.Takeover.CLOSE));
        subject.ledger.onRelease(this::release);
    }

    public List<Series> read() {
        return store.saved().map(MeterState::series).orElse(List.of());
    }

    MeterStore store() {
        return store;
    }

    /** Counts up to now. It runs every second, which is how exactly the time of a broken chip is known. */
    void count() {
        List<Entry> entries = metered();
        if (needsView(entries)) {
            views.refresh(WAIT_FOR_VIEW);
        } else if (!entries.isEmpty() && isViewDue()) {
            views.refresh(Duration.ZERO);
        }
        store.update(state -> counted(state, null));
        if (Math.abs(clock.millis() - saveAt) >= SAVE_EVERY.toMillis()) {
            saveAt = clock.millis();
            store.save();
        }
    }

    /** For the end of the process. */
    void countAndSave() {
        if (needsView(metered())) {
            views.refresh(WAIT_FOR_VIEW_AT_STOP);
        }
        store.update(state -> counted(state, null));
        store.save();
    }

    private void release(Entry entry) {
        if (!Reservation.of(entry).isEmpty()) {
            if (needsView(List.of(entry))) {
                views.refresh(WAIT_FOR_VIEW_AT_RELEASE);
            }
            store.update(state -> counted(state, entry.uid()));
            store.save();
            if (metered().size() == 1) {
                // The upload does not wait if the node has been cordoned, as it is seconds before in a drain.
                views.refresh(Duration.ZERO);
            }
        }
    }

    private boolean needsView(List<Entry> entries) {
        boolean labelled =
                !billing.podLabels().isEmpty() || !billing.namespaceLabels().isEmpty();
        return store.current()
                .filter(state -> {
                    ClaimCounter counter = counter(state);
                    return entries.stream().anyMatch(entry -> {
                        Cursor cursor = state.cursors().get(entry.uid());
                        return counter.wasPaused(entry, cursor) || (labelled && cursor == null);
                    });
                })
                .isPresent();
    }

    private boolean isViewDue() {
        NodeView view = views.latest();
        return view == null
                || clock.millis() - view.takenAt()
                        >= (view.downSince() == null ? VIEW_EVERY : VIEW_EVERY_WHILE_DEAD).toMillis();
    }

    private MeterState counted(MeterState state, @Nullable String releasedUid) {
        ClaimCounter counter = counter(state);
        long now = counter.now();
        Map<String, Cursor> cursors = new HashMap<>();
        List<Interval> intervals = new ArrayList<>();
        List<Gap> gaps = new ArrayList<>();
        for (Entry entry : metered()) {
            ClaimCounter.Count count = counter.count(
                    entry, state.cursors().get(entry.uid()), entry.uid().equals(releasedUid));
            cursors.put(entry.uid(), count.cursor());
            intervals.addAll(count.intervals());
            gaps.addAll(count.gaps());
        }
        // A claim whose ledger entry is lost is counted once that has been rebuilt. If it ends first, nothing says
        // when.
        Map<String, String> unrecovered = subject.ledger.unrecovered();
        state.cursors().forEach((uid, cursor) -> {
            if (unrecovered.containsKey(uid)) {
                cursors.putIfAbsent(uid, cursor);
            } else if (cursor.end() == null && !cursors.containsKey(uid)) {
                gaps.add(new Gap(Gap.Cause.END_UNKNOWN, subject.node, "", cursor.countedUntil(), now));
            }
        });
        Long countedUntil = cursors.values().stream()
                .filter(cursor -> cursor.end() == null)
                .map(cursor -> Math.min(now, cursor.countedUntil()))
                .reduce(Math::min)
                .orElse(null);
        List<Series> series = Series.add(state.series(), intervals, true).stream()
                .filter(sum -> !sum.hasExpired(now, billing))
                .toList();
        RecordWriter records = new RecordWriter(subject.node, billing, state.withCounts(cursors, series));
        NodeView view = counter.view();
        if (view != null && view.downSince() != null) {
            records.remove(view.downSince(), now);
        }
        return records.add(intervals).addGaps(gaps).finish(now, countedUntil);
    }

    private ClaimCounter counter(MeterState state) {
        Set<Integer> healthy = subject.chips.get().stream()
                .filter(chip -> chip.brokenSince() == null)
                .map(Chip::index)
                .collect(toSet());
        return new ClaimCounter(
                subject.node, subject.pluginPod, state.startedAt(), clock.millis(), healthy, views.latest());
    }

    private List<Entry> metered() {
        return subject.ledger.entries().stream()
                .filter(entry -> !Reservation.of(entry).isEmpty())
                .toList();
    }
}
