package io.ascenddra.allocation.priority;

import static java.util.stream.Collectors.toSet;

import com.google.common.math.LongMath;
import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceName;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Whether one waiting pod fits one node, beside the pods that were planned there before it. */
final class NodeRoom {
    private final Waiter waiter;
    private final NodeDevices node;
    private final PlacementSimulator simulator;
    private final List<PodInfo> bound;
    private final Predicate<PodRef> leaving;
    private final List<Room> certain;
    private final Set<Integer> awaited;

    /** {@code planned} are the rooms on this node. */
    NodeRoom(
            Waiter waiter,
            NodeDevices node,
            PlacementSimulator simulator,
            List<PodInfo> bound,
            Predicate<PodRef> leaving,
            Set<Integer> blocked,
            List<Room> planned) {
        this.waiter = waiter;
        this.node = node;
        this.simulator = simulator;
        this.bound = bound;
        this.leaving = leaving;
        certain = planned.stream().filter(Room::isCertain).toList();
        awaited = Stream.concat(
                        blocked.stream(),
                        planned.stream().filter(room -> !room.isCertain()).flatMap(room -> room.chips().stream()))
                .collect(toSet());
    }

    NodeDevices node() {
        return node;
    }

    /** The pods that run here and are not leaving. */
    Stream<PodInfo> staying() {
        return bound.stream().filter(pod -> !leaving.test(pod.ref()));
    }

    /** Those of them that have NPUs other than spare capacity. */
    Stream<PodInfo> holders() {
        return staying().filter(pod -> devicesOf(pod).findAny().isPresent());
    }

    Stream<DeviceName> devicesOf(PodInfo pod) {
        return allocationsOf(pod).map(AllocatedDevice::device);
    }

    /** How much of this node's chips the pod holds, by the scarcer of cores and memory. */
    double loadOf(PodInfo pod) {
        return allocationsOf(pod)
                .flatMap(held -> node.layout().chip(held.device().chip()).stream()
                        .map(chip -> {
                            ShareSize size = node.chipAllocation(held) instanceof ChipAllocation.Share share
                                    ? share.size()
                                    : new NodeDevice(held.device(), chip, "").size();
                            return Math.max(
                                    size.cores() / 100.0,
                                    (double) size.memory().count()
                                            / chip.chip().memory().count());
                        }))
                .reduce(0.0, Double::sum);
    }

    private Stream<AllocatedDevice> allocationsOf(PodInfo pod) {
        return node.state().allocations().stream()
                .filter(device -> !device.isSpare() && device.pods().contains(pod.ref()));
    }

    /** On these chips, once the pods that are leaving have left, and {@code gone} too. */
    Optional<Placement.Fits> without(List<PodInfo> gone, IntPredicate chips) {
        Predicate<PodRef> left = leaving.or(gone.stream().map(PodInfo::ref).collect(toSet())::contains);
        if (!hasResources(left, certain)) {
            return Optional.empty();
        }
        NodeDevices future = node.retaining(
                device -> device.pods().isEmpty() || !device.pods().stream().allMatch(left));
        for (Room room : certain) {
            for (Placement.Assignment assignment : room.placement().assignments()) {
                future = assignment.applyTo(future);
            }
        }
        return place(future, chips);
    }

    /** On these chips, with nothing to wait for. It takes nothing that an earlier pod is planned on. */
    Optional<Placement.Fits> now(IntPredicate chips) {
        if (lacksResources()) {
            return Optional.empty();
        }
        Set<Integer> full = new HashSet<>();
        while (true) {
            Optional<Placement.Fits> current = place(node, chips.and(chip -> !full.contains(chip)));
            if (current.isEmpty() || certain.isEmpty()) {
                return current;
            }
            List<Integer> chosen = current.get().chips();
            Optional<Placement.Fits> later = without(List.of(), chosen::contains);
            List<Integer> contested = certain.stream()
                    .flatMap(room -> room.placement().chips().stream())
                    .filter(chosen::contains)
                    .toList();
            if (later.isPresent() || !full.addAll(contested)) {
                return later;
            }
        }
    }

    /** Whether the pod needs CPU, memory or the like that another pod holds now. */
    boolean lacksResources() {
        return !hasResources(pod -> false, List.of());
    }

    /** Whether the node has the NPUs as it is, whatever else it lacks. */
    boolean hasDevices() {
        return certain.isEmpty() && place(node, chip -> true).isPresent();
    }

    private Optional<Placement.Fits> place(NodeDevices state, IntPredicate chips) {
        DeviceOrder order = DeviceOrder.onChips(chips.and(chip -> !awaited.contains(chip)));
        return simulator.place(waiter.demand(), state, order, new CostBudget()) instanceof Placement.Fits fits
                ? Optional.of(fits)
                : Optional.empty();
    }

    /** As in the scheduler, a node that does not list an extended resource has none of it. */
    private boolean hasResources(Predicate<PodRef> left, List<Room> planned) {
        List<Map<String, Long>> taken = Stream.concat(
                        bound.stream()
                                .filter(pod ->
                                        !left.test(pod.ref()) && !pod.ref().equals(waiter.ref()))
                                .map(PodInfo::requests),
                        planned.stream().map(room -> room.waiter().requests()))
                .toList();
        return waiter.requests().entrySet().stream()
                .filter(request -> request.getValue() > 0)
                .allMatch(request -> {
                    String name = request.getKey();
                    long total = taken.stream()
                            .mapToLong(requests -> requests.getOrDefault(name, 0L))
                            .reduce(request.getValue(), LongMath::saturatedAdd);
                    return total
                            <= node.state().allocatable().getOrDefault(name, name.contains("/") ? 0 : Long.MAX_VALUE);
                });
    }
}
