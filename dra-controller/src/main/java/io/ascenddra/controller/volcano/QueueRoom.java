package io.ascenddra.controller.volcano;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the Queues have room for. A limit is left to Volcano while Volcano can count every pod under it, since Volcano charges
 * only the pods that it has placed. A gate cannot be put back, so here a pod is charged from its admission.
 */
final class QueueRoom {
    private record Limit(String queue, String key, long amount) {}

    /** Room under a limit that is kept for a refused pod. It binds the priorities up to {@code highestBound}. */
    private record Hold(Limit limit, QueuedPod pod, long highestBound) {}

    private final Map<String, QueueLimits> queues;
    private final QueueUsage usage;
    private final ListMultimap<String, QueuedPod> admittedByQueue = ArrayListMultimap.create();
    private final List<Hold> holds = new ArrayList<>();

    QueueRoom(Map<String, QueueLimits> queues, QueueUsage usage) {
        this.queues = queues;
        this.usage = usage;
    }

    boolean isLimited(String queue) {
        return limitsOf(queue).findAny().isPresent();
    }

    void charge(String queue, List<QueuedPod> pods) {
        withAncestors(queue).forEach(each -> admittedByQueue.putAll(each.name(), pods));
    }

    /** Why the pods cannot be admitted together, if they cannot. */
    Optional<String> refusal(String queue, List<QueuedPod> pods) {
        Map<String, Long> needs = usage.of(pods);
        return limitsOf(queue)
                .filter(limit -> needs.getOrDefault(limit.key(), 0L) > 0)
                .flatMap(limit -> (isExceeded(limit, pods) ? Optional.of(noRoom(limit, pods)) : held(limit, pods))
                                .map(reason -> "Queue %s limits %s to %d, and %s"
                                        .formatted(limit.queue(), limit.key(), limit.amount(), reason))
                                .stream())
                .findFirst();
    }

    /** Whether the pods fit beside those that are charged, also under the limits that are left to Volcano. */
    boolean fits(String queue, List<QueuedPod> pods) {
        return limitsOf(queue).noneMatch(limit -> overflows(limit, pods));
    }

    /** Keeps what comes free for refused pods, unless they would not fit an empty Queue. */
    void hold(String queue, List<QueuedPod> pods, boolean againstEquals) {
        Map<String, Long> needs = usage.of(pods);
        QueuedPod first = pods.get(0);
        if (limitsOf(queue).allMatch(limit -> needs.getOrDefault(limit.key(), 0L) <= limit.amount())) {
            limitsOf(queue)
                    .filter(limit -> isExceeded(limit, pods))
                    .forEach(limit -> holds.add(new Hold(limit, first, first.priority() - (againstEquals ? 0L : 1L))));
        }
    }

    private boolean isExceeded(Limit limit, List<QueuedPod> pods) {
        boolean leftToVolcano = limit.amount() > 0
                && Stream.concat(admittedByQueue.get(limit.queue()).stream(), pods.stream())
                        .noneMatch(pod -> usage.isHiddenFromVolcano(pod, limit.key()));
        return !leftToVolcano && overflows(limit, pods);
    }

    private boolean overflows(Limit limit, List<QueuedPod> pods) {
        List<QueuedPod> admitted = admittedByQueue.get(limit.queue());
        List<QueuedPod> all = Stream.concat(admitted.stream(), pods.stream()).toList();
        return usage.of(all, limit.key()) > Math.max(limit.amount(), usage.of(admitted, limit.key()));
    }

    private String noRoom(Limit limit, List<QueuedPod> pods) {
        long need = usage.of(pods, limit.key());
        String whose = pods.size() == 1 ? "the pod needs" : "the gang's " + pods.size() + " pods need";
        if (need > limit.amount()) {
            return "has no room for the %d that %s, even when empty; use another Queue, or have its capability raised"
                    .formatted(need, whose);
        }
        String unbound = admittedByQueue.get(limit.queue()).stream()
                .filter(pod -> pod.state() == QueuedPod.State.ADMITTED && usage.of(List.of(pod), limit.key()) > 0)
                .findAny()
                .map(pod -> "delete those that cannot be scheduled, which count too, ")
                .orElse("");
        return "has no room for the %d that %s; wait for its other pods to end, %sor have its capability raised"
                .formatted(need, whose, unbound);
    }

    /** The waiting pod may be another tenant's, so it is not named. */
    private Optional<String> held(Limit limit, List<QueuedPod> pods) {
        return holds.stream()
                .filter(hold -> hold.limit().equals(limit) && pods.get(0).priority() <= hold.highestBound())
                .findFirst()
                .map(hold -> "keeps its room for a job of priority %d that has waited since %s"
                        .formatted(hold.pod().priority(), hold.pod().created()));
    }

    private Stream<Limit> limitsOf(String queue) {
        return withAncestors(queue).stream()
                .flatMap(each -> each.capability().entrySet().stream()
                        .sorted(Map.Entry.comparingByKey())
                        .map(limit -> new Limit(each.name(), limit.getKey(), limit.getValue())));
    }

    private Set<QueueLimits> withAncestors(String name) {
        Set<QueueLimits> chain = new LinkedHashSet<>();
        QueueLimits queue = queues.get(name);
        while (queue != null && chain.add(queue)) {
            queue = queues.get(queue.parent());
        }
        return chain;
    }
}
