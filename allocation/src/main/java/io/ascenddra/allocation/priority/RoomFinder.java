package io.ascenddra.allocation.priority;

import com.google.common.collect.Lists;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.UnfitCache;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.allocation.request.PodTrait;
import io.ascenddra.api.device.DeviceName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The three ways to make room for a waiting pod: to wait, to preempt, and to move shares and vNPUs.
 *
 * @param replacements gives the pod that would replace a bound one
 * @param evictable false for a pod whose eviction was refused a moment ago
 */
public record RoomFinder(
        ClusterRoom cluster, Function<PodInfo, Optional<Waiter>> replacements, Predicate<PodRef> evictable) {
    /** Nothing says when a pod will end, but a server is taken to outlast any number of jobs. */
    private static final long ENDLESS = 1000;

    /** A place that needs no wait. With {@code alsoReserved} it may be on chips that are withheld for a later pod. */
    Optional<Room> free(Waiter waiter, Predicate<NodeDevices> among, boolean alsoReserved) {
        return cluster.roomsFor(waiter, among)
                .flatMap(node ->
                        node
                                .now(chip -> alsoReserved
                                        || !node.node().state().reservedChips().contains(chip))
                                .stream())
                .findFirst()
                .map(placement -> Room.free(waiter, placement));
    }

    /** The same, on a reservation's chips. */
    Optional<Room> freeIn(Waiter waiter, ChipReservation reservation) {
        return cluster.roomFor(waiter, reservation.node())
                .flatMap(node -> node.now(reservation.chips()::contains))
                .map(placement -> Room.free(waiter, placement));
    }

    /** A reservation's room, if its chips would still do once their pods have ended. */
    Optional<Room> stillWaiting(Waiter waiter, ChipReservation reservation) {
        return cluster.roomFor(waiter, reservation.node())
                .flatMap(node -> Stream.of(List.<PodInfo>of(), node.holders().toList())
                        .flatMap(blockers -> node.without(blockers, reservation.chips()::contains).stream()
                                .map(placement -> new Room(waiter, placement, blockers, false, List.of())))
                        .findFirst());
    }

    /**
     * A reservation's room, if its victims are still enough and those that are moved still have a place. It adds no
     * victim, so that a new leader evicts just whom the last one chose.
     */
    Optional<Room> stillEvicting(Waiter waiter, ChipReservation reservation, Map<PodRef, ChipReservation> byPod) {
        List<PodInfo> victims = reservation.victims().stream()
                .flatMap(victim -> cluster.pods().get(victim).stream())
                .filter(victim -> victim.deletion() == null)
                .toList();
        return cluster.roomFor(waiter, reservation.node())
                .filter(node -> victims.stream().allMatch(this::mayEvict))
                .flatMap(node -> node.without(victims, reservation.chips()::contains))
                .map(placement -> new Room(waiter, placement, victims, true, List.of()))
                .flatMap(room -> reservation.phase() == ChipReservation.Phase.CONSOLIDATING
                        ? withMoves(
                                room,
                                moved -> Optional.ofNullable(byPod.get(moved.ref()))
                                        .flatMap(place -> freeIn(moved, place)))
                        : Optional.of(room));
    }

    /** The place that the fewest pods have to leave. {@code current} is kept unless another is better. */
    Optional<Room> soonest(
            Waiter waiter, Predicate<NodeDevices> among, @Nullable ChipReservation current, boolean forServers) {
        BlockerSearch.Goal goal = new BlockerSearch.Goal() {
            @Override
            public boolean permits(List<PodInfo> blockers) {
                return true;
            }

            @Override
            public Optional<Room> room(Placement.Fits placement, List<PodInfo> blockers) {
                return Optional.of(new Room(waiter, placement, blockers, false, List.of()));
            }
        };
        Function<NodeRoom, Stream<BlockerSearch.Candidate>> holders = node -> node.holders()
                .filter(pod -> forServers || endsByItself(pod))
                .map(pod -> new BlockerSearch.Candidate(List.of(pod), 0, endsByItself(pod) ? 1 : ENDLESS));
        Optional<BlockerSearch.Result> kept = Optional.ofNullable(current)
                .flatMap(own -> cluster.roomFor(waiter, own.node())
                        .map(node -> new BlockerSearch(node, own.chips()::contains, goal, null)
                                .run(holders.apply(node).toList())));
        // With the greatest age, only a lower weight beats it.
        BlockerSearch.Result start = kept.map(found -> new BlockerSearch.Result(
                        found.room(),
                        new BlockerSearch.Cost(found.cost().rank(), found.cost().weight(), Instant.MAX)))
                .orElse(null);
        return search(waiter, among, holders, goal, start);
    }

    /** The cards of the oldest pod that holds just what the waiting pod needs. They come free at once, so none idles. */
    Optional<Room> succeeding(Waiter waiter, Predicate<NodeDevices> among) {
        return cluster.roomsFor(waiter, among)
                .flatMap(node -> node.holders().flatMap(holder -> after(holder, waiter, node).stream()))
                .min(Comparator.comparing(room -> room.blockers().get(0).started()));
    }

    /** A reservation's room, if its chips are still such a pod's, or are coming free. */
    Optional<Room> stillSucceeding(Waiter waiter, ChipReservation reservation) {
        return stillWaiting(waiter, reservation)
                .filter(Room::isCertain)
                .or(() -> cluster.roomFor(waiter, reservation.node())
                        .flatMap(node -> node.holders()
                                .flatMap(holder -> after(holder, waiter, node).stream())
                                .filter(room -> room.chips().equals(reservation.chips()))
                                .findFirst()));
    }

    private static Optional<Room> after(PodInfo holder, Waiter waiter, NodeRoom node) {
        Set<Integer> cards = node.devicesOf(holder)
                .filter(DeviceName.Card.class::isInstance)
                .map(DeviceName::chip)
                .collect(Collectors.toSet());
        return cards.size() == waiter.cards() && endsByItself(holder)
                ? node.without(List.of(holder), cards::contains)
                        .map(placement -> new Room(waiter, placement, List.of(holder), false, List.of()))
                : Optional.empty();
    }

    /** A holder that is being deleted is stuck, or else it would count as gone. */
    private static boolean endsByItself(PodInfo holder) {
        return !holder.is(PodTrait.ENDLESS) && holder.deletion() == null;
    }

    /** Victims of lower priority: the lowest, then the fewest, then the youngest. A gang counts as all its pods. */
    public Optional<Room> preempting(Waiter waiter, Predicate<NodeDevices> among) {
        if (!waiter.isFullySimulated()
                || waiter.demand().mayBorrow()
                || waiter.pod().is(PodTrait.NEVER_PREEMPTS)) {
            return Optional.empty();
        }
        return search(
                waiter,
                among,
                node -> node.staying()
                        .map(cluster.pods()::evictedWith)
                        .distinct()
                        .filter(pods -> !pods.isEmpty()
                                && pods.stream()
                                        .allMatch(pod ->
                                                pod.priority() < waiter.pod().priority() && mayEvict(pod)))
                        .map(pods -> new BlockerSearch.Candidate(
                                pods, Collections.max(Lists.transform(pods, PodInfo::priority)), pods.size())),
                new Eviction(waiter, cluster, Optional::of),
                null);
    }

    /** The fewest shares and vNPUs, of no higher priority, that all have room elsewhere. */
    public Optional<Room> consolidating(Waiter waiter, Predicate<NodeDevices> among) {
        if (!waiter.isFullySimulated() || waiter.demand().mayBorrow()) {
            return Optional.empty();
        }
        Function<Waiter, Optional<Room>> destination = destinations();

        return search(
                waiter,
                among,
                node -> node.holders()
                        .filter(pod -> pod.is(PodTrait.MOVABLE)
                                && mayEvict(pod)
                                && pod.priority() <= waiter.pod().priority()
                                && cluster.pods().gangOf(pod).isEmpty()
                                && node.devicesOf(pod).noneMatch(DeviceName.Card.class::isInstance))
                        .map(pod -> new BlockerSearch.Candidate(List.of(pod), 0, 1)),
                new Eviction(waiter, cluster, room -> withMoves(room, destination)),
                null);
    }

    /** Most nodes of a busy cluster are full, which one search learns once for each size. */
    private Function<Waiter, Optional<Room>> destinations() {
        UnfitCache full = new UnfitCache();
        return moved -> free(
                moved,
                cluster.withDevicesFor(moved, full).and(node -> moved.pod().mayMoveTo(node.name())),
                true);
    }

    private record Eviction(Waiter waiter, ClusterRoom cluster, Function<Room, Optional<Room>> complete)
            implements BlockerSearch.Goal {
        @Override
        public boolean permits(List<PodInfo> blockers) {
            return cluster.budgetsAllow(blockers);
        }

        @Override
        public Optional<Room> room(Placement.Fits placement, List<PodInfo> blockers) {
            return complete.apply(new Room(waiter, placement, blockers, !blockers.isEmpty(), List.of()));
        }
    }

    /** A replacement is created while its predecessor still runs, so it must fit beside it. It must not become a borrower. */
    private Optional<Room> withMoves(Room room, Function<Waiter, Optional<Room>> destination) {
        List<Supplier<Optional<Room>>> steps = new ArrayList<>(List.of(() -> Optional.of(room)));
        room.blockers()
                .forEach(victim -> steps.add(() -> replacements
                        .apply(victim)
                        .filter(moved -> !moved.demand().mayBorrow())
                        .flatMap(destination)));
        return cluster.together(steps, Supplier::get)
                .map(rooms -> new Room(
                        room.waiter(),
                        room.placement(),
                        room.blockers(),
                        room.evicts(),
                        rooms.subList(1, rooms.size())));
    }

    /** A node that has the NPUs and lacks something else is left to the scheduler, which preempts for CPU and memory. */
    private Optional<Room> search(
            Waiter waiter,
            Predicate<NodeDevices> among,
            Function<NodeRoom, Stream<BlockerSearch.Candidate>> candidates,
            BlockerSearch.Goal goal,
            BlockerSearch.@Nullable Result start) {
        BlockerSearch.Result best = start;
        for (NodeRoom node : cluster.roomsFor(waiter, among).toList()) {
            if (!node.hasDevices() || node.without(List.of(), chip -> true).isPresent()) {
                best = new BlockerSearch(node, chip -> true, goal, best)
                        .run(candidates.apply(node).toList());
            }
        }
        return Optional.ofNullable(best).map(BlockerSearch.Result::room);
    }

    private boolean mayEvict(PodInfo pod) {
        return !pod.is(PodTrait.NEVER_EVICTED) && pod.deletion() == null && evictable.test(pod.ref());
    }
}
