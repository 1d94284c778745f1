package io.ascenddra.allocation.priority;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Comparators;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.ChipReservation.Phase;
import io.ascenddra.allocation.request.Alternative;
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
import java.util.function.Consumer;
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

    private static final Duration LONGEST_MOVE = Duration.ofMinutes(2);
    /** Chips that wait for a server to end could stay idle for ever. */
    private static final Duration LONGEST_WAIT_FOR_SERVERS = Duration.ofMinutes(30);

    private final Settings settings;
    private final RoomFinder finder;
    private final ClusterRoom cluster;
    private final SearchHistory history;
    private final Predicate<Waiter> withinQuota;
    private final Instant now;
    private final Instant overdue;
    private final ReservationList list;
    private final GroupSearch search;
    private final List<ChipReservation> evicting = new ArrayList<>();
    private final List<ChipReservation> abandoned = new ArrayList<>();
    private final Map<PodRef, RuntimeException> failures = new HashMap<>();
    private final Set<Object> withoutRoom = new HashSet<>();
    private final Set<Object> withoutPredecessor = new HashSet<>();
    private final Set<PodRef> considered = new HashSet<>();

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
        search = new GroupSearch(settings, finder, history, list);
    }

    /** {@code refused} are the pods that a scheduler has refused, oldest first. One that accepts spare capacity gets nothing. */
    public ReservationPlan plan(List<Waiter> refused) {
        List<Waiter> waiters =
                refused.stream().filter(waiter -> !waiter.demand().mayBorrow()).toList();
        history.begin(waiters, now);
        List<WaiterGroup> groups = WaiterGroup.of(
                waiters.stream()
                        .filter(waiter -> waiter.pod().isWaiting()
                                && !waiter.pod().is(PodTrait.HAS_ONLY_OTHER_OBSTACLES)
                                && cluster.pods().isEnqueued(waiter.pod()))
                        .toList(),
                cluster.pods());
        groups.removeIf(this::staysUnbound);
        goOnBinding(groups);
        forEach(groups, this::goOnStarting);
        forEach(groups, this::goOnEvicting);
        goOnMoving(groups);
        int lowest = lowestPriority(refused);
        groups.stream()
                .collect(groupingBy(WaiterGroup::priority, LinkedHashMap::new, Collectors.toList()))
                .forEach((priority, equals) -> planEquals(equals, priority > lowest));
        return new ReservationPlan(list.all(), evicting, abandoned, failures, search.isUnfinished());
    }

    /** Of the pods that have claims, or may be created with the default priority. Borrowers take nothing, so they do not count. */
    private int lowestPriority(List<Waiter> refused) {
        Set<PodRef> waiting =
                refused.stream().filter(this::onlyBorrows).map(Waiter::ref).collect(Collectors.toSet());
        return cluster.pods().all().stream()
                .filter(pod -> pod.priority() < 0
                        && !pod.claims().isEmpty()
                        && !cluster.isBorrower(pod.ref())
                        && !waiting.contains(pod.ref()))
                .sorted(comparing(PodInfo::priority))
                .filter(pod -> finder.replacements()
                        .apply(pod)
                        .filter(this::onlyBorrows)
                        .isEmpty())
                .findFirst()
                .map(PodInfo::priority)
                .orElse(0);
    }

    private boolean onlyBorrows(Waiter waiter) {
        return waiter.demand().mayBorrow()
                && waiter.demand().withoutSpare().alternatives().stream().noneMatch(Alternative::takesNpus);
    }

    /** Its reservation is of no use if it has had room elsewhere for longer than a scheduler needs, as with a volume's limits. */
    private boolean staysUnbound(WaiterGroup group) {
        boolean holds = list.previousOf(group).anyMatch(old -> old.phase() != Phase.STARTING) && !hasEvicted(group);
        try {
            return history.timeWithRoom(group.first(), holds && search.fitsUnreserved(group), now)
                            .compareTo(START_LIMIT)
                    > 0;
        } catch (RefusedException e) {
            failures.put(group.first(), e);
            return false;
        }
    }

    private boolean hasEvicted(WaiterGroup group) {
        return list.previousOf(group).flatMap(old -> old.victims().stream()).anyMatch(cluster.pods()::isLeaving);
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
        if (!hasEvicted(group) && !isWithinQuota(group)) {
            return;
        }
        boolean needed = !search.fitsUnreserved(group);
        search.roomsOfOwn(
                        group,
                        (waiter, own) -> mayGoOn(waiter, own.phase(), hasEvicted(group))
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

    private boolean mayGoOn(Waiter waiter, Phase phase, boolean hasEvicted) {
        return switch (phase) {
            case PREEMPTING ->
                settings.preemption().enabled() && (hasEvicted || !waiter.pod().is(PodTrait.NEVER_PREEMPTS));
            case CONSOLIDATING -> settings.consolidation().enabled();
            default -> true;
        };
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
                group -> search.rooms(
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
            if (group.created().isBefore(overdue)) {
                forEach(List.of(group), this::startIfFree);
                if (first) {
                    forEach(List.of(group), oldest -> reserve(oldest, true));
                } else if (group.isOnePodOfSeveralCards()) {
                    forEach(List.of(group), later -> succeed(later, aboveOthers));
                }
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
        if (!startOnOwnChips(group) && !withoutRoom.contains(group.shape()) && !search.fitsUnreserved(group)) {
            Optional<List<Room>> free =
                    search.rooms(group, waiter -> finder.free(waiter, search.withDevicesFor(waiter), true));
            if (free.isEmpty()) {
                withoutRoom.add(group.shape());
            } else if (isWithinQuota(group)) {
                start(group, free.get());
            }
        }
    }

    private boolean startOnOwnChips(WaiterGroup group) {
        return search.roomsOfOwn(group, finder::freeIn)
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
        Optional<List<Room>> rooms = mayWait ? search.roomsOfOwn(group, finder::stillWaiting) : Optional.empty();
        boolean due = (had && rooms.isEmpty()) || history.isDue(group.first(), now);
        Object shape =
                List.of(group.shape(), mayWait, forServers, search.mayConsolidateFor(group), search.mayEvictFor(group));
        if (due && !had && withoutRoom.contains(shape)) {
            history.searched(group.first(), now);
        } else if (due && !search.fitsUnreserved(group) && search.takeTurn(group)) {
            if (!isWithinQuota(group)) {
                return;
            }
            rooms = search.best(group, mayWait, forServers);
            if (rooms.isEmpty()) {
                withoutRoom.add(shape);
            }
        }
        rooms.ifPresent(found -> keep(group, found));
    }

    /** Otherwise small pods would divide each set of cards that comes free, and large jobs would start only one by one. */
    private void succeed(WaiterGroup group, boolean aboveOthers) {
        if (hasSpaceFor(group) && isWithinQuota(group)) {
            search.roomsOfOwn(group, finder::stillSucceeding)
                    .or(() -> search.roomsIf(
                            !withoutPredecessor.contains(group.shape()) && !search.fitsUnreserved(group),
                            group,
                            finder::succeeding))
                    .ifPresentOrElse(
                            found -> keep(
                                    group,
                                    search.byEvictions(group, aboveOthers).orElse(found)),
                            () -> withoutPredecessor.add(group.shape()));
        }
    }

    private void keep(WaiterGroup group, List<Room> rooms) {
        rooms.forEach(cluster::add);
        list.reserve(group, rooms, cluster::lacksResources);
    }

    private boolean hasSpaceFor(WaiterGroup group) {
        return list.size() + group.members().size() <= MAX_RESERVATIONS
                || list.previousOf(group).findAny().isPresent();
    }

    private boolean isWithinQuota(WaiterGroup group) {
        return group.members().stream().allMatch(withinQuota);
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
