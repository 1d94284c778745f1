package io.ascenddra.allocation.priority;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingInt;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.Digest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Waiting pods that get their reservations together or not at all: what a gang lacks, or a single pod. */
record WaiterGroup(String id, List<Waiter> members) {
    /** The highest priority first, and then the oldest. A gang that lacks a pod is left out. */
    static List<WaiterGroup> of(List<Waiter> oldestFirst, ClusterPods pods) {
        List<WaiterGroup> groups = new ArrayList<>();
        ListMultimap<String, Waiter> gangs = ArrayListMultimap.create();
        for (Waiter waiter : oldestFirst) {
            Optional<String> gang = pods.gangOf(waiter.pod());
            if (gang.isPresent() && pods.missingFrom(gang.get()) > 0) {
                gangs.put(gang.get(), waiter);
            } else {
                groups.add(new WaiterGroup(idOf(gang.orElse(waiter.ref().uid())), List.of(waiter)));
            }
        }
        Multimaps.asMap(gangs).forEach((gang, waiters) -> {
            if (waiters.size() >= pods.missingFrom(gang)) {
                groups.add(new WaiterGroup(idOf(gang), waiters.subList(0, pods.missingFrom(gang))));
            }
        });
        groups.sort(comparingInt(WaiterGroup::priority).reversed().thenComparing(WaiterGroup::created));
        return groups;
    }

    PodRef first() {
        return members.get(0).ref();
    }

    int priority() {
        return members.stream()
                .mapToInt(member -> member.pod().priority())
                .min()
                .orElseThrow();
    }

    boolean isOnePodOfSeveralCards() {
        return members.size() == 1 && members.get(0).cards() > 1;
    }

    Instant created() {
        return members.get(0).pod().created();
    }

    /** Equal for groups that fit the same places. */
    Object shape() {
        return Lists.transform(
                members,
                member -> List.of(
                        member.demand().anonymous(),
                        member.nodes(),
                        member.requests(),
                        member.pod().priority(),
                        member.pod().traits(),
                        member.pod().scheduler(),
                        member.pod().antiAffinity(),
                        member.ref().namespace()));
    }

    private static String idOf(String name) {
        return Digest.of(name.getBytes(UTF_8));
    }
}
