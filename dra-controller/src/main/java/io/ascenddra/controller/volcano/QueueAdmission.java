package io.ascenddra.controller.volcano;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.request.PodRef;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which gated pods fit their Queues. The pods that a gang needs are admitted together or not at all. */
final class QueueAdmission {
    /** {@code refused} gives the reason. */
    record Decision(List<PodRef> admitted, Map<PodRef, String> refused) {}

    private final Map<String, QueueLimits> queues;
    private final Map<String, PodGroup> groups;
    private final QueueUsage usage;
    private final QueueRoom room;
    private final Decision decision = new Decision(new ArrayList<>(), new HashMap<>());

    QueueAdmission(Map<String, QueueLimits> queues, Map<String, PodGroup> groups, QueueUsage usage) {
        this.queues = queues;
        this.groups = groups;
        this.usage = usage;
        room = new QueueRoom(queues, usage);
    }

    /** A refused gang keeps its Queue's room from lower pods, and from equal ones too if it was created before {@code overdue}. */
    Decision decide(Collection<QueuedPod> pods, Instant overdue) {
        if (queues.values().stream().allMatch(queue -> queue.capability().isEmpty())) {
            return new Decision(
                    pods.stream().filter(QueuedPod::isGated).map(QueuedPod::ref).toList(), Map.of());
        }
        Map<String, List<QueuedPod>> byGroup = pods.stream()
                .filter(pod -> pod.group() != null && groups.containsKey(pod.group()))
                .sorted(comparing(QueuedPod::priority)
                        .reversed()
                        .thenComparing(QueuedPod::created)
                        .thenComparing(pod -> pod.ref().name()))
                .collect(groupingBy(pod -> requireNonNull(pod.group()), LinkedHashMap::new, Collectors.toList()));
        byGroup.values()
                .forEach(members -> room.charge(
                        groupOf(members).queue(),
                        members.stream().filter(QueuedPod::isCharged).toList()));
        byGroup.values().stream()
                .filter(members -> members.stream().anyMatch(QueuedPod::isGated))
                .sorted(comparing(members -> !isAdmittedInPart(members)))
                .forEach(members -> decide(groupOf(members), members, overdue));
        return decision;
    }

    /** Whether Volcano would bind an admitted pod, with what its gang lacks, if there were NPUs for it. */
    boolean hasRoomFor(QueuedPod waiting, Collection<QueuedPod> pods) {
        PodGroup group = groups.get(waiting.group());
        if (group == null || !room.isLimited(group.queue())) {
            return true;
        }
        pods.stream()
                .filter(pod -> pod.state() == QueuedPod.State.BOUND && groups.containsKey(pod.group()))
                .forEach(pod -> room.charge(groupOf(List.of(pod)).queue(), List.of(pod)));
        List<QueuedPod> mates = pods.stream()
                .filter(pod -> Objects.equals(pod.group(), waiting.group())
                        && !pod.isGated()
                        && !pod.ref().equals(waiting.ref()))
                .toList();
        List<QueuedPod> unbound = mates.stream()
                .filter(pod -> pod.state() == QueuedPod.State.ADMITTED)
                .toList();
        int lacking = group.minMember() - (mates.size() - unbound.size());
        return room.fits(
                group.queue(),
                Stream.concat(Stream.of(waiting), unbound.stream())
                        .limit(Math.max(1, lacking))
                        .toList());
    }

    /** As by a leader that failed in the middle. Such a gang goes first, since it holds room that it cannot use. */
    private boolean isAdmittedInPart(List<QueuedPod> members) {
        return members.stream().anyMatch(pod -> pod.isCharged() && pod.asksForDevices())
                && !needed(groupOf(members), members).isEmpty();
    }

    private void decide(PodGroup group, List<QueuedPod> members, Instant overdue) {
        // A Queue that the cache lacks may have been created a moment ago. Volcano too waits for a gang's last pod.
        if (!queues.containsKey(group.queue())
                || (room.isLimited(group.queue()) && members.size() < group.minMember())) {
            return;
        }
        List<QueuedPod> needed = needed(group, members);
        if (admit(group.queue(), needed)) {
            members.stream()
                    .filter(pod -> pod.isGated() && !needed.contains(pod))
                    .forEach(pod -> admit(group.queue(), List.of(pod)));
        } else if (decision.refused().containsKey(needed.get(0).ref())) {
            room.hold(group.queue(), needed, needed.get(0).created().isBefore(overdue));
        }
    }

    /** The gated members without which the gang cannot start. Volcano ignores the tasks' minimums if they exceed the gang's. */
    private static List<QueuedPod> needed(PodGroup group, List<QueuedPod> members) {
        boolean byTask = group.minTaskMembers().values().stream().reduce(0, Integer::sum) <= group.minMember();
        Multiset<String> present = HashMultiset.create();
        members.stream().filter(pod -> !pod.isGated()).forEach(pod -> present.add(pod.task()));
        List<QueuedPod> needed = new ArrayList<>();
        List<QueuedPod> others = new ArrayList<>();
        for (QueuedPod pod : members.stream().filter(QueuedPod::isGated).toList()) {
            if (byTask && present.count(pod.task()) < group.minTaskMembers().getOrDefault(pod.task(), 0)) {
                present.add(pod.task());
                needed.add(pod);
            } else {
                others.add(pod);
            }
        }
        others.stream().limit(Math.max(0, group.minMember() - present.size())).forEach(needed::add);
        return needed;
    }

    private boolean admit(String queue, List<QueuedPod> pods) {
        if (room.isLimited(queue)
                && !pods.stream().allMatch(pod -> pod.state() == QueuedPod.State.GATED && usage.isKnown(pod))) {
            return false;
        }
        Optional<String> refusal = room.refusal(queue, pods);
        refusal.ifPresentOrElse(reason -> pods.forEach(pod -> decision.refused().put(pod.ref(), reason)), () -> {
            room.charge(queue, pods);
            pods.forEach(pod -> decision.admitted().add(pod.ref()));
        });
        return refusal.isEmpty();
    }

    private PodGroup groupOf(List<QueuedPod> members) {
        return requireNonNull(groups.get(members.get(0).group()));
    }
}
