package io.ascenddra.allocation.priority;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.placement.UnfitCache;
import io.ascenddra.allocation.request.PodRef;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the leader remembers of each waiting pod between plans. A new leader only tries some things again. */
public final class SearchHistory {
    private static final Duration BETWEEN_SEARCHES = Duration.ofSeconds(5);
    private static final Duration AFTER_REFUSAL = Duration.ofMinutes(1);
    private static final Duration REFUSAL_REMEMBERED = Duration.ofMinutes(15);

    private final Map<PodRef, Instant> nextSearch = new HashMap<>();
    private final Map<PodRef, Refusals> refusals = new HashMap<>();
    private final Map<PodRef, Instant> gone = new HashMap<>();
    private final Map<PodRef, Instant> fitting = new HashMap<>();
    private UnfitCache unfit = new UnfitCache();
    private Instant began = Instant.MAX;

    /** The nodes on which the scheduler did not start a pod. Each further refusal counts for longer. */
    private record Refusals(int count, Instant last, Set<String> nodes) {
        boolean isWithin(Duration each, Instant now) {
            return now.isBefore(last.plus(each.multipliedBy(count)));
        }
    }

    void begin(List<Waiter> waiters, Instant now) {
        Set<PodRef> waiting = waiters.stream().map(Waiter::ref).collect(toSet());
        Stream.of(nextSearch.keySet(), refusals.keySet(), fitting.keySet()).forEach(pods -> pods.retainAll(waiting));
        refusals.values().stream()
                .filter(past -> !past.isWithin(REFUSAL_REMEMBERED, now))
                .forEach(past -> past.nodes().clear());
        gone.values().removeIf(since -> since.plus(Duration.ofHours(1)).isBefore(now));
        unfit = unfit.next();
        began = Comparators.min(began, now);
    }

    /** The time of this leader's first plan. */
    Instant began() {
        return began;
    }

    /** When a plan first missed this pod. */
    Instant goneSince(PodRef pod, Instant now) {
        return gone.computeIfAbsent(pod, first -> now);
    }

    /** For how long every plan has found room for this pod. */
    Duration timeWithRoom(PodRef pod, boolean hasRoom, Instant now) {
        if (!hasRoom) {
            fitting.remove(pod);
            return Duration.ZERO;
        }
        return Duration.between(fitting.computeIfAbsent(pod, first -> now), now);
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

    /** The scheduler knows of an obstacle on that node. */
    void refused(PodRef pod, String node, Instant now) {
        Refusals past = refusals.getOrDefault(pod, new Refusals(0, now, new HashSet<>()));
        past.nodes().add(node);
        refusals.put(pod, new Refusals(past.count() + 1, now, past.nodes()));
    }

    boolean isPaused(PodRef pod, Instant now) {
        Refusals past = refusals.get(pod);
        return past != null && past.isWithin(AFTER_REFUSAL, now);
    }

    boolean wasRefused(PodRef pod) {
        return !refusedNodes(pod).isEmpty();
    }

    Predicate<NodeDevices> nodesFor(Waiter waiter) {
        Set<String> refused = refusedNodes(waiter.ref());
        return node -> !refused.contains(node.name());
    }

    private Set<String> refusedNodes(PodRef pod) {
        Refusals past = refusals.get(pod);
        return past == null ? Set.of() : past.nodes();
    }
}
