package io.ascenddra.controller.billing;

import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.UsageLabels;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Writes a gap into the record of a live node whose plugin has stopped reporting. The plugin's next write replaces the
 * record, so the gap remains only if the node is deleted first.
 */
record LateNodeMarker(UsageStore store, Predicate<String> isAlive) {
    private static final Duration LATE = Duration.ofMinutes(5);

    void mark(Instant now) {
        store.forEach(NodeUsage.class, List.of(UsageLabels.OPEN), stored -> {
            NodeUsage usage = stored.record();
            Long counted = usage.countedUntil();
            if (counted != null && counted < now.minus(LATE).toEpochMilli() && isAlive.test(usage.node())) {
                long from = Math.max(
                        counted, now.minus(LATE).minus(BillingReconciler.PERIOD).toEpochMilli());
                store.write(stored, usage.with(usage.intervals(), extended(usage, from, now.toEpochMilli())));
            }
        });
    }

    /** Only the time since the last look is marked, because the node may have been dead before. */
    private static List<Gap> extended(NodeUsage usage, long from, long to) {
        Predicate<Gap> touches = gap -> gap.cause() == Gap.Cause.NOT_REPORTED && gap.to() >= from;
        long start = usage.gaps().stream().filter(touches).mapToLong(Gap::from).reduce(from, Math::min);
        Gap late = new Gap(Gap.Cause.NOT_REPORTED, usage.node(), "", start, to);
        return Stream.concat(usage.gaps().stream().filter(touches.negate()), Stream.of(late))
                .toList();
    }
}
