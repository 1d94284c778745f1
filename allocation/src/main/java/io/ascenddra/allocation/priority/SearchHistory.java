package io.ascenddra.allocation.priority;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.placement.UnfitCache;
import io.ascenddra.allocation.request.PodRef;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the leader remembers of each waiting pod between plans. Losing it costs only work. */
public final class SearchHistory {
    private static final Duration BETWEEN_SEARCHES = Duration.ofSeconds(5);
    private static final Duration AFTER_REFUSAL = Duration.ofMinutes(1);

    private final Map<PodRef, Instant> nextSearch = new HashMap<>();
    private final Map<PodRef, Instant> pausedUntil = new HashMap<>();
    private final SetMultimap<PodRef, String> refusedNodes = HashMultimap.create();
    private UnfitCache unfit = new UnfitCache();

    void begin(List<Waiter> waiters) {
        Set<PodRef> waiting = waiters.stream().map(Waiter::ref).collect(toSet());
        Stream.of(nextSearch.keySet(), pausedUntil.keySet(), refusedNodes.keySet())
                .forEach(pods -> pods.retainAll(waiting));
        unfit = unfit.next();
    }

    UnfitCache unfit() {
        return unfit;
    }

    boolean isDue(PodRef pod, Instant now) {
        return !now.isBefore(nextSearch.getOrDefault(pod, now));
    }

    void searched(PodRef pod, Instant now) {
        nextSearch.put(pod, now.plus(BETWEEN_SEARCHES));
    }

    /** The scheduler knows of an obstacle on that node. Each further refusal makes the pod's pause longer. */
    void refused(PodRef pod, String node, Instant now) {
        refusedNodes.put(pod, node);
        pausedUntil.put(
                pod, now.plus(AFTER_REFUSAL.multipliedBy(refusedNodes.get(pod).size())));
    }

    boolean isPaused(PodRef pod, Instant now) {
        return now.isBefore(pausedUntil.getOrDefault(pod, now));
    }

    Predicate<NodeDevices> nodesFor(Waiter waiter) {
        return node -> !refusedNodes.containsEntry(waiter.ref(), node.name());
    }
}
