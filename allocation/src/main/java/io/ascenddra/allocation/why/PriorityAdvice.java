package io.ascenddra.allocation.why;

import io.ascenddra.allocation.priority.ClusterPods;
import io.ascenddra.allocation.priority.ClusterRoom;
import io.ascenddra.allocation.priority.Room;
import io.ascenddra.allocation.priority.RoomFinder;
import io.ascenddra.allocation.priority.Waiter;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.api.settings.Settings;
import java.util.Optional;
import java.util.function.Supplier;

/** Adds what is reserved for an unscheduled pod, and what preemption or consolidation would do for it if it were on. */
record PriorityAdvice(ClusterState cluster, Audience audience) {
    Answer addTo(Answer answer, PodInfo pod, PodDemand demand) {
        String own = cluster.reservations().stream()
                .filter(reservation -> reservation.pod().equals(demand.ref()))
                .findFirst()
                .map(reservation -> " The " + reservation.describe(audience::names) + ".")
                .orElse("");
        return Answer.waits(
                answer.cause() + own,
                (answer.remedy() + disabledRemedy(pod, demand).map(" "::concat).orElse("")).strip());
    }

    private Optional<String> disabledRemedy(PodInfo pod, PodDemand demand) {
        Settings settings = cluster.settings();
        if (!demand.pod().unschedulable()
                || (settings.preemption().enabled() && settings.consolidation().enabled())) {
            return Optional.empty();
        }
        Waiter waiter = Waiter.of(pod, demand.demand(), demand.nodes(), cluster.resolver());
        return cluster.pods()
                .get()
                .map(this::finder)
                .flatMap(finder -> advice(
                                "preemption",
                                settings.preemption(),
                                "evict",
                                () -> finder.preempting(waiter, node -> true))
                        .or(() -> advice(
                                "consolidation",
                                settings.consolidation(),
                                "move",
                                () -> finder.consolidating(waiter, node -> true))));
    }

    private Optional<String> advice(
            String name, Settings.Switch setting, String verb, Supplier<Optional<Room>> search) {
        return (setting.enabled() ? Optional.<Room>empty() : search.get())
                .filter(Room::evicts)
                .map(room -> "With settings.%s.enabled, the controller would %s %s to start it on %s."
                        .formatted(name, verb, audience.names(room.victims()), room.node()));
    }

    private RoomFinder finder(ClusterPods pods) {
        return new RoomFinder(
                new ClusterRoom(cluster.nodes(), pods, cluster.resolver().matcher()),
                pod -> Waiter.replacing(pod, cluster.claims(), cluster.resolver()),
                pod -> true);
    }
}
