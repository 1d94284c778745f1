package io.ascenddra.plugin.kubelet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.UsageRecord;
import java.time.Duration;
import java.util.function.Consumer;

/** Raises an Event on a pod that a failed unprepare keeps from ending. The kubelet only logs that, and retries. */
final class ReleaseFailures {

    /** An Event is kept for an hour. */
    private static final Duration REPEAT = Duration.ofMinutes(10);

    private final Consumer<EventSpec> events;
    private final Cache<String, Boolean> reported =
            CacheBuilder.newBuilder().expireAfterWrite(REPEAT).build();

    ReleaseFailures(Consumer<EventSpec> events) {
        this.events = events;
    }

    void report(Entry entry, String failure) {
        UsageRecord usage = entry.usage();
        if (!usage.pod().isEmpty() && reported.asMap().putIfAbsent(entry.uid(), true) == null) {
            events.accept(EventSpec.warning(entry.pod(), "NpuReleaseFailed", failure));
        }
    }
}
