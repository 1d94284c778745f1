package io.ascenddra.plugin.metering;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.UsageKey;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Reservation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of the time since a claim was last counted is billed. While the plugin runs, all of it is, until the
 * claim is released. After a pause, the pods' statuses tell what happened meanwhile.
 *
 * @param startedAt earlier time is never counted, because records of another meter may include it
 * @param healthyChips the chips that respond and are not broken
 */
record ClaimCounter(
        String node,
        String pluginPod,
        long startedAt,
        long now,
        Set<Integer> healthyChips,
        @Nullable NodeView view) {
    /** A longer time since the last count is a pause. */
    private static final long PAUSE_MILLIS = 5_000;

    /** A pause up to this long is billed even if nothing is known about it. */
    private static final long SHORT_PAUSE_MILLIS = 30_000;

    private static final long FRESH_VIEW_MILLIS = 15_000;

    record Count(Cursor cursor, List<Interval> intervals, List<Gap> gaps) {}

    /** The billed part of a pause. The time before it is either free or unknown. */
    private record Billed(long from, long to, boolean earlierUnknown) {}

    boolean wasPaused(Entry entry, @Nullable Cursor known) {
        Cursor cursor = resume(entry, known);
        return cursor.end() == null && now - cursor.countedUntil() > PAUSE_MILLIS;
    }

    /** After a long pause it waits for a view, unless the claim is about to be released. */
    Count count(Entry entry, @Nullable Cursor known, boolean releasing) {
        Cursor cursor = resume(entry, known);
        long from = cursor.countedUntil();
        // If the clock is set back, the same time must not be counted twice.
        long to = Math.max(from, now);
        boolean longPause = to - from > SHORT_PAUSE_MILLIS;
        if (cursor.end() == null && longPause && !hasFreshView() && !releasing) {
            return new Count(cursor, List.of(), List.of());
        }
        NodeView.Consumers pods = consumers(entry);
        Billed billed = cursor.end() == null ? billed(cursor, to, pods) : new Billed(to, to, false);
        boolean ends = releasing || (cursor.end() == null && isOver(entry, pods));
        String namespace = entry.namespace();
        Map<String, String> labels = pods == null ? cursor.labels() : pods.labels();
        // The plugin may have stopped before it could read them.
        Map<String, String> labelsMeanwhile = cursor.labels().isEmpty() ? labels : cursor.labels();
        return new Count(
                new Cursor(
                        to,
                        pluginPod,
                        view == null ? cursor.pluginRestarts() : view.pluginRestarts(),
                        labels,
                        brokenChips(entry),
                        ends ? new Cursor.End(to, entry.prepareCount(), releasing) : cursor.end()),
                intervals(entry, labelsMeanwhile, cursor.brokenChips(), billed.from, billed.to),
                billed.earlierUnknown && longPause
                        ? List.of(new Gap(Gap.Cause.END_UNKNOWN, node, namespace, from, billed.from))
                        : List.of());
    }

    private static boolean isOver(Entry entry, NodeView.@Nullable Consumers pods) {
        return entry.hasEnded() || (pods != null && pods.endedAt() != null);
    }

    private Billed billed(Cursor cursor, long to, NodeView.@Nullable Consumers pods) {
        long from = cursor.countedUntil();
        long alive = view == null ? to : Math.min(to, requireNonNullElse(view.downSince(), to));
        if (view == null || pods == null || !hasFreshView()) {
            return to - from > SHORT_PAUSE_MILLIS ? new Billed(to, to, true) : new Billed(from, alive, false);
        }
        long end = Math.min(alive, requireNonNullElse(pods.endedAt(), to));
        // A Node can also be NotReady for a moment while its containers run on.
        boolean ranThroughout = requireNonNullElse(pods.runningSince(), Long.MAX_VALUE) <= from;
        long upSince = Math.max(view.bootedAt(), ranThroughout ? 0 : view.readySince());
        // If the node has been down, it stopped with the plugin only if no other run of the plugin came between.
        boolean isNextRun =
                cursor.pluginPod().equals(pluginPod) && view.pluginRestarts() <= cursor.pluginRestarts() + 1;
        return to - from > PAUSE_MILLIS && upSince > from
                ? new Billed(Math.min(upSince, to), end, !isNextRun)
                : new Billed(from, end, false);
    }

    /** The cursor to count from: a new one after a prepare, and one that has not ended if the claim is in use again. */
    private Cursor resume(Entry entry, @Nullable Cursor known) {
        // A rebuilt entry has lost the time of its prepare.
        long since = Math.max(startedAt, requireNonNullElse(entry.usage().since(), known == null ? now : 0));
        NodeView.Consumers pods = consumers(entry);
        if (known == null || since > known.countedUntil()) {
            return new Cursor(since, pluginPod, 0, pods == null ? Map.of() : pods.labels(), brokenChips(entry), null);
        }
        if (entry.hasEnded()) {
            return known;
        }
        Cursor.End end = known.end();
        if (end != null && (since >= end.at() || entry.prepareCount() > end.prepareCount())) {
            return known.resumedAt(known.countedUntil());
        }
        if (end != null && !end.released() && pods != null && pods.runningSince() != null) {
            return known.resumedAt(Math.max(end.at(), pods.runningSince()));
        }
        return known;
    }

    /** One for each of the claim's devices, unless the time is empty. */
    static List<Interval> intervals(
            Entry entry, Map<String, String> labels, Set<Integer> brokenChips, long from, long to) {
        return Reservation.of(entry).stream()
                .filter(reservation -> from < to)
                .map(reservation -> {
                    ReservedResources reserved = reservation.resources();
                    UsageKey key = new UsageKey(
                            reservation.namespace(),
                            reserved.deviceClass(),
                            reserved.model(),
                            reserved.policy(),
                            labels,
                            brokenChips.contains(reservation.item().grant().chip()));
                    long mib = reserved.memory().count() / Bytes.MIB.count();
                    return new Interval(key, reserved.cores(), mib, from, to);
                })
                .toList();
    }

    /** A view from before the claim's prepare can show only the earlier pods of a claim with that name. */
    private NodeView.@Nullable Consumers consumers(Entry entry) {
        return view == null || view.takenAt() < requireNonNullElse(entry.usage().since(), 0L)
                ? null
                : view.consumers().get(entry.claim());
    }

    private boolean hasFreshView() {
        return view != null && now - view.takenAt() <= FRESH_VIEW_MILLIS;
    }

    private Set<Integer> brokenChips(Entry entry) {
        return entry.grants().stream()
                .map(Grant::chip)
                .filter(chip -> !healthyChips.contains(chip))
                .collect(toSet());
    }
}
