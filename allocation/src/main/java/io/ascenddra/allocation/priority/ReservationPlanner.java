package io.ascenddra.allocation.priority;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Comparators;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.ChipReservation.Phase;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.allocation.request.PodTrait;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Makes one plan from the last. What has been begun goes on first: starts, evictions and moves. The other pods follow by
 * priority. A reservation binds only the pods that are planned after it, so an earlier one can start on its chips.
 */
public final class ReservationPlanner {
    /** Keeps the stored list far below the size of a ConfigMap. */
    static final int MAX_RESERVATIONS = 256;

    /** Longer than a chip can take to close to shares. */
    static final Duration START_LIMIT = Duration.ofSeconds(20);

    /** Most pods start sooner without a move. */
    static final Duration BEFORE_CONSOLIDATION = Duration.ofSeconds(10);

    private static final Duration LONGEST_MOVE = Duration.ofMinutes(2);
    /** Chips that wait for a server to end could stay idle for ever. */
    private static final Duration LONGEST_WAIT_FOR_SERVERS = Duration.ofMinutes(30);

    private static final int SEARCHES_PER_PLAN = 8;

    /** In searches, since each set of victims needs places on the other nodes. */
    private static final int COST_OF_CONSOLIDATION = 4;

    private final Settings settings;
    private final RoomFinder finder;
    private final ClusterRoom cluster;
    private final SearchHistory history;
    private final Predicate<Waiter> withinQuota;
    private final Instant now;
    private final Instant overdue;
    private final ReservationList list;
    private final List<ChipReservation> evicting = new ArrayList<>();
    private final List<ChipReservation> abandoned = new ArrayList<>();
    private final Map<PodRef, RuntimeException> failures = new HashMap<>();
    private final Set<Object> withoutRoom = new HashSet<>();
    private final Set<Object> withoutPredecessor = new HashSet<>();
    private final Set<PodRef> considered = new HashSet<>();
    private int searches;
    private boolean unfinished;

    public ReservationPlanner(
            Settings settings,
            RoomFinder finder,
            SearchHistory history,
            Predicate<Waiter> withinQuota,
            List<ChipReservation> previous) {
        this.settings = settings;
        this.finder = finder;
        this.history = history;
        this.withinQuota = withinQuota;
        cluster = finder.cluster();
        now = cluster.pods().now();
        overdue = now.minusSeconds(settings.reservation().afterSeconds());
        list = new ReservationList(previous, now);
    }

    /** {@code waiters} are the pods that a scheduler has refused, oldest first. */
    public ReservationPlan plan(List<Waiter> waiters) {
        history.begin(waiters, now);
        List<WaiterGroup> groups = WaiterGroup.of(
                waiters.stream()
                        .filter(waiter -> waiter.pod().isWaiting()
                                && !waiter.pod().is(PodTrait.HAS_ONLY_OTHER_OBSTACLES)
                                && cluster.pods().isEnqueued(waiter.pod()))
                        .toList(),
                cluster.pods());
        goOnBinding(groups);
        forEach(groups, this::goOnStarting);
        forEach(groups, this::goOnEvicting);
        goOnMoving(groups);
        int lowest = cluster.pods().all().stream()
                .filter(pod -> !pod.claims().isEmpty())
                .mapToInt(PodInfo::priority)
                .reduce(0, Math::min);
        groups.stream()
                .collect(groupingBy(WaiterGroup::priority, LinkedHashMap::new, Collectors.toList()))
                .forEach((priority, equals) -> planEquals(equals, priority > lowest));
        return new ReservationPlan(list.all(), evicting, abandoned, failures, unfinished);
    }

    private void goOnStarting(WaiterGroup group) {
        List<ChipReservation> starting = list.previousOf(group)
                .filter(old -> old.phase() == Phase.STARTING)
                .toList();
        if (starting.stream().anyMatch(this::isLate)) {
            starting.forEach(old -> history.refused(old.pod(), old.node(), now));
            abandoned.addAll(starting);
        } else if (!starting.isEmpty()) {
            startOnOwnChips(group);
        }
    }

    /** A pod stops waiting for devices before it is bound, and the rest of its gang is then incomplete. */
    private void goOnBinding(List<WaiterGroup> groups) {
        Set<PodRef> grouped = groups.stream()
                .flatMap(group -> group.members().stream())
                .map(Waiter::ref)
                .collect(Collectors.toSet());
        List<ChipReservation> starting = list.previous().values().stream()
                .filter(old -> old.phase() == Phase.STARTING && !isLate(old))
                .filter(old ->
                        cluster.pods().get(old.pod()).filter(PodInfo::isWaiting).isPresent())
                .toList();
        List<ChipReservation> binding = starting.stream()
                .filter(old -> starting.stream()
                        .anyMatch(mate -> mate.group().equals(old.group()) && !grouped.contains(mate.pod())))
                .toList();
        binding.forEach(list::keep);
        binding.forEach(cluster::block);
    }

    /** The time without a leader does not count, since the taint may have been missing. */
    private boolean isLate(ChipReservation starting) {
        return now.isAfter(Comparators.max(starting.since(), history.began()).plus(START_LIMIT));
    }

    private void goOnEvicting(WaiterGroup group) {
        if (list.previousOf(group).allMatch(old -> old.victims().isEmpty()) || startOnOwnChips(group)) {
            return;
        }
        boolean needed = !fitsUnreserved(group);
        roomsOfOwn(
                        group,
                        (waiter, own) -> isEnabled(own.phase())
                                ? finder.stillEvicting(waiter, own, list.previous())
                                : Optional.empty())
                .ifPresent(rooms -> {
                    rooms.forEach(cluster::add);
                    list.previousOf(group).forEach(list::keep);
                    rooms.stream()
                            .flatMap(room -> room.moves().stream())
                            .flatMap(move -> list.previousOf(move.waiter()).stream())
                            .forEach(list::keep);
                    list.previousOf(group)
                            .filter(own -> needed && !own.victims().isEmpty())
                            .forEach(evicting::add);
                });
    }

    private boolean isEnabled(Phase phase) {
        return (phase != Phase.PREEMPTING || settings.preemption().enabled())
                && (phase != Phase.CONSOLIDATING || settings.consolidation().enabled());
    }

    /** The places of a controller's moved pods are kept until it has as many new pods bound. */
    private void goOnMoving(List<WaiterGroup> groups) {
        List<ChipReservation> moves = list.previous().values().stream()
                .filter(move -> move.phase() == Phase.MOVING && cluster.pods().isLeaving(move.pod()))
                .filter(move -> cluster.pods().get(move.pod()).isPresent()
                        || now.isBefore(history.goneSince(move.pod(), now).plus(LONGEST_MOVE)))
                .sorted(comparing(move -> move.pod().toString()))
                .toList();
        List<ChipReservation> open = moves.stream()
                .filter(move -> moves.stream()
                                .filter(other -> Objects.equals(other.controller(), move.controller()))
                                .count()
                        > cluster.pods().all().stream()
                                .filter(pod -> pod.node() != null && replaces(pod, move))
                                .count())
                .toList();
        forEach(
                groups,
                group -> rooms(
                                group,
                                waiter -> open.stream()
                                        .filter(move -> replaces(waiter.pod(), move))
                                        .flatMap(move -> finder.freeIn(waiter, move).stream())
                                        .findFirst())
                        .ifPresent(rooms -> start(group, rooms)));
        open.forEach(list::keep);
        open.forEach(cluster::block);
    }

    private static boolean replaces(PodInfo pod, ChipReservation move) {
        return Objects.equals(pod.controller(), move.controller())
                && pod.deletion() == null
                && !pod.created().isBefore(move.since());
    }

    /**
     * The oldest pod that is overdue binds its equals, and so does any other whose reservation leaves no chip idle. The
     * rest bind only lower pods, so they wait until their equals have started.
     */
    private void planEquals(List<WaiterGroup> equals, boolean aboveOthers) {
        boolean first = true;
        for (WaiterGroup group : equals) {
            if (group.created().isBefore(overdue) && (first || group.needsSeveralCards())) {
                forEach(List.of(group), this::startIfFree);
                forEach(List.of(group), first ? oldest -> reserve(oldest, true) : this::succeed);
                first &= !list.has(group);
            }
        }
        int priority = equals.get(0).priority();
        if (list.previous().values().stream().anyMatch(old -> old.priority() <= priority)) {
            forEach(equals, this::startIfFree);
        }
        if (aboveOthers || settings.consolidation().enabled()) {
            forEach(equals, group -> reserve(group, aboveOthers));
        }
    }

    private void startIfFree(WaiterGroup group) {
        if (!startOnOwnChips(group) && !withoutRoom.contains(group.shape()) && !fitsUnreserved(group)) {
            Optional<List<Room>> free = rooms(group, waiter -> finder.free(waiter, withDevicesFor(waiter), true));
            if (free.isEmpty()) {
                withoutRoom.add(group.shape());
            } else if (isWithinQuota(group)) {
                start(group, free.get());
            }
        }
    }

    private boolean startOnOwnChips(WaiterGroup group) {
        return roomsOfOwn(group, finder::freeIn)
                .filter(rooms -> start(group, rooms))
                .isPresent();
    }

    private boolean start(WaiterGroup group, List<Room> rooms) {
        boolean starts = list.mayStart(group, rooms);
        if (starts) {
            rooms.forEach(cluster::add);
            list.start(group, rooms);
        }
        return starts;
    }

    /** A pod that fits as things are keeps what it has, since another pod may be bound first, but gets nothing new. */
    private void reserve(WaiterGroup group, boolean mayWait) {
        boolean forServers = group.created().plus(LONGEST_WAIT_FOR_SERVERS).isAfter(overdue);
        boolean had = list.previousOf(group).findAny().isPresent();
        if (!considered.add(group.first()) || !hasSpaceFor(group)) {
            return;
        }
        Optional<List<Room>> rooms = mayWait ? roomsOfOwn(group, finder::stillWaiting) : Optional.empty();
        boolean due = (had && rooms.isEmpty()) || history.isDue(group.first(), now);
        Object shape = List.of(group.shape(), mayWait, forServers, mayConsolidateFor(group), mayEvictFor(group));
        if (due && !had && withoutRoom.contains(shape)) {
            history.searched(group.first(), now);
        } else if (due && !fitsUnreserved(group) && takeTurn(group)) {
            if (!isWithinQuota(group)) {
                return;
            }
            rooms = search(group, mayWait, forServers);
            if (rooms.isEmpty()) {
                withoutRoom.add(shape);
            }
        }
        rooms.ifPresent(found -> keep(group, found));
    }

    /** A plan has to end soon, since an urgent pod that arrives meanwhile waits for the next one. */
    private boolean takeTurn(WaiterGroup group) {
        if (searches >= SEARCHES_PER_PLAN) {
            unfinished = true;
            return false;
        }
        searches += mayConsolidateFor(group) ? COST_OF_CONSOLIDATION : 1;
        history.searched(group.first(), now);
        return true;
    }

    /** Otherwise small pods would divide each set of cards that comes free, and large jobs would start only one by one. */
    private void succeed(WaiterGroup group) {
        if (hasSpaceFor(group) && isWithinQuota(group)) {
            roomsOfOwn(group, finder::stillSucceeding)
                    .or(() -> roomsIf(
                            !withoutPredecessor.contains(group.shape()) && !fitsUnreserved(group),
                            group,
                            finder::succeeding))
                    .ifPresentOrElse(found -> keep(group, found), () -> withoutPredecessor.add(group.shape()));
        }
    }

    private void keep(WaiterGroup group, List<Room> rooms) {
        rooms.forEach(cluster::add);
        list.reserve(group, rooms, cluster::lacksResources);
    }

    private Optional<List<Room>> search(WaiterGroup group, boolean mayWait, boolean forServers) {
        return roomsIf(mayWait && settings.preemption().enabled() && mayEvictFor(group), group, finder::preempting)
                .or(() -> roomsIf(mayConsolidateFor(group), group, finder::consolidating)
                        .filter(rooms -> mayWait || rooms.stream().anyMatch(Room::evicts)))
                .or(() -> roomsIf(
                        mayWait,
                        group,
                        (waiter, nodes) -> finder.soonest(
                                waiter, nodes, list.previousOf(waiter).orElse(null), forServers)));
    }

    private boolean mayConsolidateFor(WaiterGroup group) {
        return settings.consolidation().enabled()
                && mayEvictFor(group)
                && now.isAfter(group.created().plus(BEFORE_CONSOLIDATION));
    }

    private boolean hasSpaceFor(WaiterGroup group) {
        return list.size() + group.members().size() <= MAX_RESERVATIONS
                || list.previousOf(group).findAny().isPresent();
    }

    private boolean isWithinQuota(WaiterGroup group) {
        return group.members().stream().allMatch(withinQuota);
    }

    private boolean mayEvictFor(WaiterGroup group) {
        return group.members().stream().noneMatch(member -> history.wasRefused(member.ref()));
    }

    private boolean fitsUnreserved(WaiterGroup group) {
        return rooms(group, waiter -> finder.free(waiter, withDevicesFor(waiter), false))
                .isPresent();
    }

    private Predicate<NodeDevices> withDevicesFor(Waiter waiter) {
        return history.nodesFor(waiter).and(cluster.withDevicesFor(waiter, history.unfit()));
    }

    private Optional<List<Room>> roomsIf(
            boolean allowed, WaiterGroup group, BiFunction<Waiter, Predicate<NodeDevices>, Optional<Room>> find) {
        return allowed ? rooms(group, waiter -> find.apply(waiter, history.nodesFor(waiter))) : Optional.empty();
    }

    private Optional<List<Room>> roomsOfOwn(
            WaiterGroup group, BiFunction<Waiter, ChipReservation, Optional<Room>> find) {
        return rooms(group, waiter -> list.previousOf(waiter).flatMap(own -> find.apply(waiter, own)));
    }

    private Optional<List<Room>> rooms(WaiterGroup group, Function<Waiter, Optional<Room>> find) {
        return cluster.together(group.members(), find);
    }

    /** For those that have no reservation in this plan yet. */
    private void forEach(List<WaiterGroup> groups, Consumer<WaiterGroup> step) {
        for (WaiterGroup group : groups) {
            try {
                if (!list.has(group) && !history.isPaused(group.first(), now) && !failures.containsKey(group.first())) {
                    step.accept(group);
                }
            } catch (RefusedException e) {
                failures.put(group.first(), e);
            }
        }
    }
}
