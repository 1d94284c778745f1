package io.ascenddra.allocation.priority;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.SetMultimap;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.placement.AllocatorProfile;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.placement.UnfitCache;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.allocation.selector.CostBudget;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The nodes and their pods, with the rooms that have been planned so far. Each later pod is placed beside those. */
public final class ClusterRoom {
    private final Map<String, NodeDevices> nodes = new TreeMap<>();
    private final Set<PodRef> borrowers = new HashSet<>();
    private final ClusterPods pods;
    private final DeviceMatcher matcher;
    private final Map<Map.Entry<String, ClusterFeatures>, PlacementSimulator> simulators = new HashMap<>();
    private final List<Room> planned = new ArrayList<>();
    private final SetMultimap<String, Integer> blocked = HashMultimap.create();
    private final Multiset<PodRef> victims = HashMultiset.create();

    public ClusterRoom(List<NodeDevices> nodes, ClusterPods pods, DeviceMatcher matcher) {
        nodes.forEach(node -> this.nodes.put(node.name(), node));
        nodes.stream()
                .filter(node -> !node.spare().loans().isEmpty())
                .flatMap(node -> node.state().allocations().stream())
                .filter(AllocatedDevice::isSpare)
                .forEach(loan -> borrowers.addAll(loan.pods()));
        this.pods = pods;
        this.matcher = matcher;
    }

    ClusterPods pods() {
        return pods;
    }

    void add(Room room) {
        planned.add(room);
        victims.addAll(room.victims());
        room.moves().forEach(this::add);
    }

    /** No later pod is planned on its chips. */
    void block(ChipReservation reservation) {
        blocked.putAll(reservation.node(), reservation.chips());
    }

    /** A room for each, beside those of the ones before it, or else none. It plans nothing. */
    <T> Optional<List<Room>> together(List<T> pods, Function<T, Optional<Room>> find) {
        int before = planned.size();
        List<Room> rooms = new ArrayList<>();
        try {
            for (T pod : pods) {
                Optional<Room> room = find.apply(pod);
                if (room.isEmpty()) {
                    return Optional.empty();
                }
                add(room.get());
                rooms.add(room.get());
            }
            return Optional.of(rooms);
        } finally {
            while (planned.size() > before) {
                planned.remove(planned.size() - 1).victims().forEach(victims::remove);
            }
        }
    }

    /** Whether these can be evicted besides the victims that are planned already. */
    boolean budgetsAllow(Collection<PodInfo> more) {
        return pods.budgetsAllow(Stream.concat(
                victims.elementSet().stream().flatMap(victim -> pods.get(victim).stream()), more.stream()));
    }

    /** The nodes that the pod may use. */
    Stream<NodeRoom> roomsFor(Waiter waiter, Predicate<NodeDevices> among) {
        Predicate<NodeDevices> allowed = allowedFor(waiter);
        return nodes.values().stream()
                .filter(among.and(allowed))
                .map(node -> new NodeRoom(
                        waiter,
                        node,
                        simulatorFor(waiter, node),
                        boundBefore(waiter, node),
                        this::isLeaving,
                        blocked.get(node.name()),
                        planned.stream()
                                .filter(room -> room.node().equals(node.name()))
                                .toList()));
    }

    /** A lower borrower's CPU and memory do not count, since the scheduler itself preempts for those. */
    private List<PodInfo> boundBefore(Waiter waiter, NodeDevices node) {
        List<PodInfo> bound = pods.on(node.name());
        return node.spare().loans().isEmpty()
                ? bound
                : bound.stream()
                        .filter(pod -> pod.priority() >= waiter.pod().priority() || !isBorrower(pod.ref()))
                        .toList();
    }

    /** Whether spare capacity is allocated to the pod. */
    boolean isBorrower(PodRef pod) {
        return borrowers.contains(pod);
    }

    Optional<NodeRoom> roomFor(Waiter waiter, String name) {
        return roomsFor(waiter, node -> node.name().equals(name)).findFirst();
    }

    boolean lacksResources(Room room) {
        return roomFor(room.waiter(), room.node())
                .filter(NodeRoom::lacksResources)
                .isPresent();
    }

    /** Passes the nodes that would have the pod's devices if nothing were reserved. */
    Predicate<NodeDevices> withDevicesFor(Waiter waiter, UnfitCache cache) {
        Map<AllocatorProfile, IdentityHashMap<NodeDevices, Placement.Reason>> known = new HashMap<>();
        return node -> {
            PlacementSimulator simulator = simulatorFor(waiter, node);
            IdentityHashMap<NodeDevices, Placement.Reason> unfit = known.computeIfAbsent(
                    simulator.allocator(), allocator -> cache.of(waiter.demand(), allocator, nodes.values()));
            if (!unfit.containsKey(node)
                    && simulator.place(waiter.demand(), node, DeviceOrder.onChips(chip -> true), new CostBudget())
                            instanceof Placement.Unfit refused) {
                unfit.put(node, refused.reason());
            }
            return !unfit.containsKey(node);
        };
    }

    private PlacementSimulator simulatorFor(Waiter waiter, NodeDevices node) {
        return simulators.computeIfAbsent(
                Map.entry(waiter.pod().scheduler(), node.layout().features()),
                key -> new PlacementSimulator(matcher, AllocatorProfile.of(key.getKey(), key.getValue())));
    }

    private boolean isLeaving(PodRef pod) {
        return victims.contains(pod) || pods.isLeaving(pod);
    }

    private Predicate<NodeDevices> allowedFor(Waiter waiter) {
        NodeConstraints constraints = waiter.nodes().tolerating(ChipReservation.TAINT);
        Set<Map.Entry<String, String>> avoided = new HashSet<>();
        for (PodAffinityTerm term : waiter.pod().antiAffinity()) {
            for (NodeDevices node : nodes.values()) {
                String domain = node.state().labels().get(term.getTopologyKey());
                if (domain != null
                        && occupantsOf(node).anyMatch(other -> waiter.pod().avoids(term, other))) {
                    avoided.add(Map.entry(term.getTopologyKey(), domain));
                }
            }
        }
        return node -> constraints.includes(node.state())
                && Collections.disjoint(node.state().labels().entrySet(), avoided);
    }

    private Stream<PodInfo> occupantsOf(NodeDevices node) {
        return Stream.concat(
                pods.on(node.name()).stream().filter(pod -> !isLeaving(pod.ref())),
                planned.stream()
                        .filter(room -> room.node().equals(node.name()))
                        .map(room -> room.waiter().pod()));
    }
}
