package io.ascenddra.allocation.priority;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Every pod of the cluster at one moment, with what limits its eviction. */
public final class ClusterPods {
    /** A pod that outlasts its grace period by this much is stuck, as behind a finalizer, and is not waited for. */
    private static final Duration STUCK = Duration.ofMinutes(2);

    private final Map<PodRef, PodInfo> byRef = new HashMap<>();
    private final ListMultimap<String, PodInfo> byNode = ArrayListMultimap.create();
    private final ListMultimap<String, PodInfo> byGang = ArrayListMultimap.create();
    private final ListMultimap<String, DisruptionBudget> budgets;
    private final Map<PodRef, List<DisruptionBudget>> budgetsOfPod = new HashMap<>();
    private final Map<String, PodGroup> groups;
    private final Instant now;

    /** {@code groups} are by {@code namespace/name}. A gang that is not among them needs all its pods. */
    public ClusterPods(
            Collection<PodInfo> pods, Collection<DisruptionBudget> budgets, Map<String, PodGroup> groups, Instant now) {
        this.budgets = Multimaps.index(budgets, DisruptionBudget::namespace);
        this.groups = groups;
        this.now = now;
        for (PodInfo pod : pods) {
            byRef.put(pod.ref(), pod);
            Optional.ofNullable(pod.node()).ifPresent(node -> byNode.put(node, pod));
            gangOf(pod).ifPresent(gang -> byGang.put(gang, pod));
        }
    }

    public Optional<PodInfo> get(PodRef pod) {
        return Optional.ofNullable(byRef.get(pod));
    }

    Collection<PodInfo> all() {
        return byRef.values();
    }

    List<PodInfo> on(String node) {
        return byNode.get(node);
    }

    Instant now() {
        return now;
    }

    /** Whether it has gone, or soon will have. */
    boolean isLeaving(PodRef pod) {
        PodInfo found = byRef.get(pod);
        return found == null
                || (found.deletion() != null && now.isBefore(found.deletion().plus(STUCK)));
    }

    /** Volcano puts every pod into a PodGroup, but one that needs a single pod is no gang. */
    Optional<String> gangOf(PodInfo pod) {
        return Optional.ofNullable(pod.gang()).filter(gang -> minMembers(gang).orElse(Integer.MAX_VALUE) > 1);
    }

    /** The bound pods that stop working if this one is evicted, itself included. */
    List<PodInfo> evictedWith(PodInfo pod) {
        return gangOf(pod).map(gang -> bound(gang).toList()).orElse(List.of(pod));
    }

    /** False while Volcano keeps its PodGroup out of the Queue, as it does when the Queue's CPU is used up. */
    boolean isEnqueued(PodInfo pod) {
        return Optional.ofNullable(pod.gang())
                .map(groups::get)
                .map(PodGroup::enqueued)
                .orElse(true);
    }

    /** The pods of its gang that need no device, such as a launcher, and that have to be bound together with it. */
    public List<PodRef> startingWith(PodRef pod) {
        return get(pod).flatMap(this::gangOf).stream()
                .flatMap(this::withoutDevices)
                .map(PodInfo::ref)
                .toList();
    }

    /** How many more of the gang's pods must get devices before it works. */
    int missingFrom(String gang) {
        long alive =
                byGang.get(gang).stream().filter(pod -> pod.deletion() == null).count();
        return (int) (minMembers(gang).orElse((int) alive)
                - bound(gang).count()
                - withoutDevices(gang).count());
    }

    /** Whether the Eviction API would accept all of them. It refuses a pod that two budgets cover. */
    public boolean budgetsAllow(Stream<PodInfo> victims) {
        Multiset<DisruptionBudget> used = HashMultiset.create();
        return victims.filter(pod -> pod.deletion() == null)
                .map(this::budgetsOf)
                .allMatch(found -> {
                    used.addAll(found);
                    return found.size() <= 1
                            && found.stream().allMatch(budget -> used.count(budget) <= budget.allowed());
                });
    }

    private List<DisruptionBudget> budgetsOf(PodInfo pod) {
        return budgetsOfPod.computeIfAbsent(
                pod.ref(),
                ref -> budgets.get(ref.namespace()).stream()
                        .filter(budget -> budget.covers(pod))
                        .toList());
    }

    private Optional<Integer> minMembers(String gang) {
        return Optional.ofNullable(groups.get(gang)).map(PodGroup::minMember);
    }

    private Stream<PodInfo> withoutDevices(String gang) {
        return byGang.get(gang).stream().filter(pod -> pod.isWaiting() && !pod.mayNeedDevices());
    }

    private Stream<PodInfo> bound(String gang) {
        return byGang.get(gang).stream().filter(pod -> pod.node() != null && pod.deletion() == null);
    }
}
