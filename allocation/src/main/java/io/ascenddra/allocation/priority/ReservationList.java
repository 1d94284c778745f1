package io.ascenddra.allocation.priority;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The reservations of a plan while it is being made. A pod's reservation keeps its time while its phase and node last. */
final class ReservationList {
    private final Map<PodRef, ChipReservation> previous;
    private final Instant now;
    private final Map<PodRef, ChipReservation> next = new LinkedHashMap<>();

    ReservationList(List<ChipReservation> previous, Instant now) {
        this.previous = previous.stream().collect(toMap(ChipReservation::pod, one -> one, (one, other) -> one));
        this.now = now.truncatedTo(ChronoUnit.SECONDS);
    }

    Map<PodRef, ChipReservation> previous() {
        return previous;
    }

    Optional<ChipReservation> previousOf(Waiter waiter) {
        return Optional.ofNullable(previous.get(waiter.ref()));
    }

    Stream<ChipReservation> previousOf(WaiterGroup group) {
        return group.members().stream().flatMap(member -> previousOf(member).stream());
    }

    List<ChipReservation> all() {
        return List.copyOf(next.values());
    }

    int size() {
        return next.size();
    }

    boolean has(WaiterGroup group) {
        return next.containsKey(group.first());
    }

    /** A node has one taint of ours, so one group starts on it at a time. */
    boolean mayStart(WaiterGroup group, List<Room> rooms) {
        return next.values().stream()
                .filter(other -> other.phase() == ChipReservation.Phase.STARTING
                        && !other.group().equals(group.id()))
                .noneMatch(other -> rooms.stream().anyMatch(room -> room.node().equals(other.node())));
    }

    void keep(ChipReservation reservation) {
        next.putIfAbsent(reservation.pod(), reservation);
    }

    void start(WaiterGroup group, List<Room> rooms) {
        rooms.forEach(room -> put(group, room, ChipReservation.Phase.STARTING, true));
    }

    void reserve(WaiterGroup group, List<Room> rooms, Predicate<Room> lacksResources) {
        for (Room room : rooms) {
            ChipReservation.Phase evicting =
                    room.moves().isEmpty() ? ChipReservation.Phase.PREEMPTING : ChipReservation.Phase.CONSOLIDATING;
            put(
                    group,
                    room,
                    room.evicts() ? evicting : ChipReservation.Phase.WAITING,
                    room.evicts() && lacksResources.test(room));
            room.moves().forEach(move -> put(group, move, ChipReservation.Phase.MOVING, false));
        }
    }

    private void put(WaiterGroup group, Room room, ChipReservation.Phase phase, boolean taints) {
        PodInfo pod = room.waiter().pod();
        Instant since = previousOf(room.waiter())
                .filter(old -> old.phase() == phase && old.node().equals(room.node()))
                .map(ChipReservation::since)
                .orElse(now);
        next.put(
                pod.ref(),
                new ChipReservation(
                        pod.ref(),
                        group.id(),
                        pod.priority(),
                        room.node(),
                        room.chips(),
                        phase,
                        taints,
                        since,
                        room.victims(),
                        phase == ChipReservation.Phase.MOVING ? pod.controller() : null));
    }
}
