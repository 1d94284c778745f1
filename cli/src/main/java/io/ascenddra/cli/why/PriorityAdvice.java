package io.ascenddra.cli.why;

import com.google.common.base.Joiner;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.priority.ClusterPods;
import io.ascenddra.allocation.priority.ClusterRoom;
import io.ascenddra.allocation.priority.DisruptionBudget;
import io.ascenddra.allocation.priority.Room;
import io.ascenddra.allocation.priority.RoomFinder;
import io.ascenddra.allocation.priority.Waiter;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/** Adds what is reserved for an unscheduled pod, and what preemption or consolidation would do for it if it were on. */
record PriorityAdvice(Cluster cluster, ClusterSnapshot snapshot) {
    Answer addTo(Answer answer, Pod pod, PodDemand demand) {
        Optional<ChipReservation> own = snapshot.reservations().stream()
                .filter(reservation -> reservation.pod().equals(demand.ref()))
                .findFirst();
        String cause =
                own.map(reservation -> " The " + reservation.describe() + ".").orElse("");
        return Answer.waits(
                answer.cause() + cause,
                (answer.remedy() + disabledRemedy(pod, demand).map(" "::concat).orElse("")).strip());
    }

    private Optional<String> disabledRemedy(Pod pod, PodDemand demand) {
        Settings settings = snapshot.settings();
        if (!demand.pod().unschedulable()
                || (settings.preemption().enabled() && settings.consolidation().enabled())) {
            return Optional.empty();
        }
        try {
            RoomFinder finder = finder();
            Waiter waiter =
                    Waiter.of(PodInfo.of(pod).orElseThrow(), demand.demand(), demand.nodes(), snapshot.resolver());
            return advice("preemption", settings.preemption(), "evict", () -> finder.preempting(waiter, node -> true))
                    .or(() -> advice(
                            "consolidation",
                            settings.consolidation(),
                            "move",
                            () -> finder.consolidating(waiter, node -> true)));
        } catch (RefusedException cannotListPods) {
            return Optional.empty();
        }
    }

    private static Optional<String> advice(
            String name, Settings.Switch setting, String verb, Supplier<Optional<Room>> search) {
        return (setting.enabled() ? Optional.<Room>empty() : search.get())
                .filter(Room::evicts)
                .map(room -> "With settings.%s.enabled, the controller would %s %s to start it on %s."
                        .formatted(name, verb, Joiner.on(", ").join(room.victims()), room.node()));
    }

    private RoomFinder finder() {
        ClusterPods pods = new ClusterPods(
                cluster.list(Pod.class, Query.ALL_NAMESPACES).stream()
                        .flatMap(pod -> PodInfo.of(pod).stream())
                        .toList(),
                cluster.list(PodDisruptionBudget.class, Query.ALL_NAMESPACES).stream()
                        .map(DisruptionBudget::of)
                        .toList(),
                cluster.podGroups(),
                Instant.now());
        return new RoomFinder(
                new ClusterRoom(snapshot.nodes(), pods, snapshot.resolver().matcher()),
                pod -> Waiter.replacing(
                        pod,
                        (namespace, name) ->
                                Optional.ofNullable(snapshot.claims().get(namespace + "/" + name)),
                        snapshot.resolver()),
                pod -> true);
    }
}
