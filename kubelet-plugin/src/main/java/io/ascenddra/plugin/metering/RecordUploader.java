package io.ascenddra.plugin.metering;

import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.settings.Billing;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Stores the saved records in the cluster, with one write a minute. A closed record leaves the node only after that. */
final class RecordUploader {
    private static final Duration WRITE_EVERY = Duration.ofMinutes(1);

    private final String node;
    private final Billing billing;
    private final MeterStore store;
    private final NodeRecords cluster;
    private final InstantSource clock;
    private final Map<String, NodeUsage> written = new HashMap<>();
    private long writtenAt;

    RecordUploader(String node, Billing billing, MeterStore store, NodeRecords cluster, InstantSource clock) {
        this.node = node;
        this.billing = billing;
        this.store = store;
        this.cluster = cluster;
        this.clock = clock;
    }

    /** A cordoned node may be deleted right after its last claim ends, so that write does not wait */
    synchronized void uploadIfDue(boolean cordoned) {
        MeterState state = store.saved().orElse(null);
        if (state == null) {
            return;
        }
        if (state.takeover() != MeterState.Takeover.DONE) {
            takeOver(state);
            return;
        }
        boolean drained = cordoned && state.records().stream().allMatch(usage -> usage.countedUntil() == null);
        if (drained || Math.abs(clock.millis() - writtenAt) >= WRITE_EVERY.toMillis()) {
            changed(state).findFirst().ifPresent(this::write);
        }
    }

    /** For the end of the process. */
    synchronized void uploadAll() {
        store.saved()
                .filter(state -> state.takeover() == MeterState.Takeover.DONE)
                .ifPresent(state -> changed(state).toList().forEach(this::write));
    }

    /**
     * New records come first, the newest of them first, and then the oldest that has changed. The record that was open
     * when an outage began is thus closed last, and shows readers until then that usage is missing.
     */
    private Stream<NodeUsage> changed(MeterState state) {
        List<NodeUsage> byDay =
                state.records().stream().sorted(comparing(NodeUsage::day)).toList();
        return Stream.concat(
                Lists.reverse(byDay).stream().filter(usage -> !written.containsKey(usage.name())),
                byDay.stream().filter(usage -> !usage.equals(written.getOrDefault(usage.name(), usage))));
    }

    private void write(NodeUsage usage) {
        cluster.put(usage);
        writtenAt = clock.millis();
        written.put(usage.name(), usage);
        if (!usage.open()) {
            store.update(state -> state.without(usage));
            store.save();
        }
        store.saved()
                .ifPresent(state -> written.keySet()
                        .retainAll(state.records().stream().map(NodeUsage::name).toList()));
    }

    /** Closes what an earlier meter left open, so that readers stop waiting for it. The gap is saved before that. */
    private void takeOver(MeterState saved) {
        List<NodeUsage> earlier = cluster.open();
        if (saved.takeover() == MeterState.Takeover.CLOSE_AND_MARK_GAP) {
            Gap gap = new Gap(Gap.Cause.METER_LOST, node, "", lostSince(earlier, saved.startedAt()), saved.startedAt());
            store.update(state -> new RecordWriter(node, billing, state)
                    .addGaps(List.of(gap))
                    .state()
                    .with(MeterState.Takeover.CLOSE));
        } else {
            earlier.forEach(this::close);
            store.update(state -> state.with(MeterState.Takeover.DONE));
        }
        store.save();
    }

    /** What the controller marked as not reported is now lost. It moves to the record of its own day, where readers look. */
    private void close(NodeUsage usage) {
        Predicate<Gap> unreported = gap -> gap.cause() == Gap.Cause.NOT_REPORTED;
        List<Gap> lost = usage.gaps().stream()
                .filter(unreported)
                .map(gap -> new Gap(Gap.Cause.METER_LOST, node, "", gap.from(), gap.to()))
                .toList();
        store.update(
                state -> new RecordWriter(node, billing, state).addGaps(lost).state());
        store.save();
        cluster.put(usage.with(
                        usage.intervals(),
                        usage.gaps().stream().filter(unreported.negate()).toList())
                .closed());
    }

    /** Without a record of running claims, the earlier meter can have had only what its next write would have stored. */
    private static long lostSince(List<NodeUsage> earlier, long startedAt) {
        return earlier.stream()
                .flatMap(usage -> Stream.ofNullable(usage.countedUntil()))
                .reduce(Math::min)
                .orElse(startedAt - WRITE_EVERY.toMillis());
    }
}
