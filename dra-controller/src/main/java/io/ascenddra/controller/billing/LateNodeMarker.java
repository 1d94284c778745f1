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
                Stream<Gap> others = usage.gaps().stream().filter(gap -> gap.cause() != Gap.Cause.NOT_REPORTED);
                Gap late = new Gap(Gap.Cause.NOT_REPORTED, usage.node(), "", counted, now.toEpochMilli());
                store.write(
                        stored,
                        usage.with(
                                usage.intervals(),
                                Stream.concat(others, Stream.of(late)).toList()));
            }
        });
    }
}
