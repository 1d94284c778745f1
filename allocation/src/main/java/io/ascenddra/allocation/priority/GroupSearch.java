package io.ascenddra.allocation.priority;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.api.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;

/** Finds rooms for all the pods of a group, and limits the costly searches of one plan. */
final class GroupSearch {
    /** Most pods start sooner without a move. */
    static final Duration BEFORE_CONSOLIDATION = Duration.ofSeconds(10);

    private static final int SEARCHES_PER_PLAN = 8;

    /** In searches, since each set of victims needs places on the other nodes. */
    private static final int COST_OF_CONSOLIDATION = 4;

    private final Settings settings;
    private final RoomFinder finder;
    private final ClusterRoom cluster;
    private final SearchHistory history;
    private final ReservationList list;
    private final Instant now;
    private final Set<Object> withoutVictims = new HashSet<>();
    private int searches;
    private boolean unfinished;

    GroupSearch(Settings settings, RoomFinder finder, SearchHistory history, ReservationList list) {
        this.settings = settings;
        this.finder = finder;
        this.history = history;
        this.list = list;
        cluster = finder.cluster();
        now = cluster.pods().now();
    }

    /** Whether a search was put off until the next plan. */
    boolean isUnfinished() {
        return unfinished;
    }

    /** A plan has to end soon, since an urgent pod that arrives meanwhile waits for the next one. */
    boolean takeTurn(WaiterGroup group) {
        if (searches >= SEARCHES_PER_PLAN) {
            unfinished = true;
            return false;
        }
        searches += mayConsolidateFor(group) ? COST_OF_CONSOLIDATION : 1;
        history.searched(group.first(), now);
        return true;
    }

    Optional<List<Room>> byEvictions(WaiterGroup group, boolean aboveOthers) {
        boolean mayPreempt = aboveOthers && settings.preemption().enabled();
        if (!(mayPreempt || mayConsolidateFor(group)) || !history.isDue(group.first(), now) || fitsUnreserved(group)) {
            return Optional.empty();
        }
        if (withoutVictims.contains(group.shape())) {
            history.searched(group.first(), now);
            return Optional.empty();
        }
        if (!takeTurn(group)) {
            return Optional.empty();
        }
        Optional<List<Room>> rooms =
                evicting(group, aboveOthers).filter(found -> found.stream().anyMatch(Room::evicts));
        if (rooms.isEmpty()) {
            withoutVictims.add(group.shape());
        }
        return rooms;
    }

    Optional<List<Room>> best(WaiterGroup group, boolean mayWait, boolean forServers) {
        return evicting(group, mayWait)
                .or(() -> roomsIf(
                        mayWait,
                        group,
                        (waiter, nodes) -> finder.soonest(
                                waiter, nodes, list.previousOf(waiter).orElse(null), forServers)));
    }

    boolean mayConsolidateFor(WaiterGroup group) {
        return settings.consolidation().enabled()
                && mayEvictFor(group)
                && now.isAfter(group.created().plus(BEFORE_CONSOLIDATION));
    }

    boolean mayEvictFor(WaiterGroup group) {
        return group.members().stream().noneMatch(member -> history.wasRefused(member.ref()));
    }

    boolean fitsUnreserved(WaiterGroup group) {
        return rooms(group, waiter -> finder.free(waiter, withDevicesFor(waiter), false))
                .isPresent();
    }

    Predicate<NodeDevices> withDevicesFor(Waiter waiter) {
        return history.nodesFor(waiter).and(cluster.withDevicesFor(waiter, history.unfit()));
    }

    Optional<List<Room>> roomsIf(
            boolean allowed, WaiterGroup group, BiFunction<Waiter, Predicate<NodeDevices>, Optional<Room>> find) {
        return allowed ? rooms(group, waiter -> find.apply(waiter, history.nodesFor(waiter))) : Optional.empty();
    }

    Optional<List<Room>> roomsOfOwn(WaiterGroup group, BiFunction<Waiter, ChipReservation, Optional<Room>> find) {
        return rooms(group, waiter -> list.previousOf(waiter).flatMap(own -> find.apply(waiter, own)));
    }

    Optional<List<Room>> rooms(WaiterGroup group, Function<Waiter, Optional<Room>> find) {
        return cluster.together(group.members(), find);
    }

    private Optional<List<Room>> evicting(WaiterGroup group, boolean mayWait) {
        return roomsIf(mayWait && settings.preemption().enabled() && mayEvictFor(group), group, finder::preempting)
                .or(() -> roomsIf(mayConsolidateFor(group), group, finder::consolidating)
                        .filter(rooms -> mayWait || rooms.stream().anyMatch(Room::evicts)));
    }
}
