package io.ascenddra.controller.volcano;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.request.PodRef;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which gated pods fit their Queues. The pods that a gang needs are admitted together or not at all. */
final class QueueAdmission {
    /** Some Jobs never have all their pods at once, as when a task depends on another. */
    private static final Duration WAIT_FOR_MEMBERS = Duration.ofSeconds(10);

    /** {@code refused} gives the reason. */
    record Decision(List<PodRef> admitted, Map<PodRef, String> refused) {}

    private final Map<String, QueueLimits> queues;
    private final Map<String, PodGroup> groups;
    private final QueueUsage usage;
    private final ListMultimap<String, QueuedPod> admittedByQueue = ArrayListMultimap.create();
    private final Decision decision = new Decision(new ArrayList<>(), new HashMap<>());

    QueueAdmission(Map<String, QueueLimits> queues, Map<String, PodGroup> groups, QueueUsage usage) {
        this.queues = queues;
        this.groups = groups;
        this.usage = usage;
    }

    Decision decide(Collection<QueuedPod> pods, Instant now) {
        if (queues.values().stream().allMatch(queue -> queue.capability().isEmpty())) {
            return new Decision(
                    pods.stream().filter(QueuedPod::gated).map(QueuedPod::ref).toList(), Map.of());
        }
        Map<String, List<QueuedPod>> byGroup = pods.stream()
                .filter(pod -> pod.group() != null && groups.containsKey(pod.group()))
                .sorted(comparing(QueuedPod::priority)
                        .reversed()
                        .thenComparing(QueuedPod::created)
                        .thenComparing(pod -> pod.ref().name()))
                .collect(groupingBy(pod -> requireNonNull(pod.group()), LinkedHashMap::new, Collectors.toList()));
        byGroup.forEach((name, members) -> charge(
                groupOf(members), members.stream().filter(pod -> !pod.gated()).toList()));
        // A gang that a former leader admitted in part goes first.
        byGroup.values().stream()
                .sorted(comparing(members -> !isAdmittedInPart(members)))
                .forEach(members -> decide(groupOf(members), members, now));
        return decision;
    }

    private boolean isAdmittedInPart(List<QueuedPod> members) {
        long admitted = members.stream().filter(pod -> !pod.gated()).count();
        return admitted > 0 && admitted < groupOf(members).minMember();
    }

    private void decide(PodGroup group, List<QueuedPod> members, Instant now) {
        List<QueuedPod> gated = neededFirst(group, members);
        boolean incomplete = members.size() < group.minMember()
                && members.stream().anyMatch(pod -> pod.created().isAfter(now.minus(WAIT_FOR_MEMBERS)));
        // A Queue that the cache lacks may have been created a moment ago.
        if (incomplete || !queues.containsKey(group.queue())) {
            return;
        }
        int missing = Ints.constrainToRange(group.minMember() - (members.size() - gated.size()), 0, gated.size());
        if (admit(group, gated.subList(0, missing))) {
            gated.subList(missing, gated.size()).forEach(pod -> admit(group, List.of(pod)));
        }
    }

    /** The gated members, beginning with those that the tasks' own minimums need. */
    private static List<QueuedPod> neededFirst(PodGroup group, List<QueuedPod> members) {
        Multiset<String> seen = HashMultiset.create();
        members.stream().filter(pod -> !pod.gated()).forEach(pod -> seen.add(pod.task()));
        List<QueuedPod> needed = new ArrayList<>();
        List<QueuedPod> others = new ArrayList<>();
        members.stream()
                .filter(QueuedPod::gated)
                .forEach(pod -> (seen.add(pod.task(), 1)
                                        < group.minTaskMembers().getOrDefault(pod.task(), 0)
                                ? needed
                                : others)
                        .add(pod));
        needed.addAll(others);
        return needed;
    }

    private boolean admit(PodGroup group, List<QueuedPod> pods) {
        if (!pods.stream().allMatch(usage::isKnown)) {
            return false;
        }
        Optional<String> refusal = withAncestors(group).stream()
                .flatMap(queue -> refusal(queue, pods).stream())
                .findFirst();
        refusal.ifPresentOrElse(reason -> pods.forEach(pod -> decision.refused().put(pod.ref(), reason)), () -> {
            charge(group, pods);
            pods.forEach(pod -> decision.admitted().add(pod.ref()));
        });
        return refusal.isEmpty();
    }

    private Optional<String> refusal(QueueLimits queue, List<QueuedPod> pods) {
        if (queue.capability().isEmpty() || pods.isEmpty()) {
            return Optional.empty();
        }
        List<QueuedPod> admitted = admittedByQueue.get(queue.name());
        Map<String, Long> before = usage.of(admitted);
        Map<String, Long> after =
                usage.of(Stream.concat(admitted.stream(), pods.stream()).toList());
        return new TreeMap<>(queue.capability())
                .entrySet().stream()
                        .filter(limit -> after.getOrDefault(limit.getKey(), 0L)
                                > Math.max(limit.getValue(), before.getOrDefault(limit.getKey(), 0L)))
                        .findFirst()
                        .map(limit ->
                                "Queue %s limits %s to %d, and has no room for the %d that %s; wait for its other pods to end, or have its capability raised"
                                        .formatted(
                                                queue.name(),
                                                limit.getKey(),
                                                limit.getValue(),
                                                usage.of(pods).getOrDefault(limit.getKey(), 0L),
                                                pods.size() == 1
                                                        ? "the pod needs"
                                                        : "the gang's " + pods.size() + " pods need"));
    }

    private void charge(PodGroup group, List<QueuedPod> pods) {
        withAncestors(group).forEach(queue -> admittedByQueue.putAll(queue.name(), pods));
    }

    private Set<QueueLimits> withAncestors(PodGroup group) {
        Set<QueueLimits> chain = new LinkedHashSet<>();
        QueueLimits queue = queues.get(group.queue());
        while (queue != null && chain.add(queue)) {
            queue = queues.get(queue.parent());
        }
        return chain;
    }

    private PodGroup groupOf(List<QueuedPod> members) {
        return requireNonNull(groups.get(members.get(0).group()));
    }
}
