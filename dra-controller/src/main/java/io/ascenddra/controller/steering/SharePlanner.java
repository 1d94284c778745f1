package io.ascenddra.controller.steering;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.placement.AllocatorProfile;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.cache.ClusterSnapshot;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Chooses chips for pending pods, one pod after another. It opens an idle chip only when no open one has room. */
final class SharePlanner {
    private final DeviceMatcher matcher;
    private final ClusterFeatures features;

    /** By name, each with what has been planned on it so far. */
    private final Map<String, NodeDevices> nodes = new HashMap<>();

    /** Chips that have shares, or have been chosen for an earlier pod. */
    private final Set<ChipRef> needed;

    private final Set<ChipRef> wasOpen;
    private final Map<String, Map<DeviceName, Integer>> seats = new HashMap<>();

    /** Either the chips, all of one node, or why there are none. */
    record Choice(Set<ChipRef> chips, Placement.@Nullable Reason unfit) {}

    SharePlanner(ClusterSnapshot snapshot, Set<ChipRef> shared, Set<ChipRef> wasOpen, DeviceMatcher matcher) {
        snapshot.nodes().forEach(node -> nodes.put(node.name(), node));
        features = snapshot.features();
        needed = new HashSet<>(shared);
        this.wasOpen = wasOpen;
        this.matcher = matcher;
    }

    /** Reserves the chips against later pods. {@code current} are those of its attempt, and {@code tried} are avoided. */
    Choice choose(SteeredPod pod, Set<ChipRef> current, Set<ChipRef> tried, CostBudget budget) {
        ChipPreference preference = new ChipPreference(pod.packing(), current, tried, wasOpen);
        List<NodeDevices> eligible = preference.nodes(
                nodes.values().stream().filter(node -> pod.source().nodes().includes(node.state())));
        PlacementSimulator simulator = new PlacementSimulator(
                matcher, AllocatorProfile.of(pod.source().pod().scheduler(), features));
        Predicate<ChipRef> opensNothing =
                chip -> pod.packing().spreads() || needed.contains(chip) || current.contains(chip);
        Placement.Reason unfit = Placement.Reason.NO_ELIGIBLE_NODE;
        for (Predicate<ChipRef> allowed : List.<Predicate<ChipRef>>of(opensNothing, chip -> true)) {
            DeviceOrder order = order(allowed.and(chip -> !tried.contains(chip)), preference);
            for (NodeDevices node : eligible) {
                Placement placement = simulator.place(pod.demand(), node, order, budget);
                if (placement instanceof Placement.Fits fits) {
                    return new Choice(reserve(fits), null);
                }
                unfit = Collections.max(List.of(unfit, ((Placement.Unfit) placement).reason()));
            }
        }
        return new Choice(Set.of(), unfit);
    }

    /** By node and device, for the pods placed so far. */
    Map<String, Map<DeviceName, Integer>> seats() {
        return seats;
    }

    private DeviceOrder order(Predicate<ChipRef> allowed, ChipPreference preference) {
        return (alternative, type, node) -> {
            if (!SteeredPod.isSteered(alternative)) {
                return node.devices(type);
            }
            if (type == DeviceType.PARTITION && alternative.types().contains(DeviceType.SHARE)) {
                return List.of();
            }
            return node.steeredChips().stream()
                    .filter(chip -> allowed.test(new ChipRef(node.name(), chip.index())))
                    .sorted(preference.chips(node, needed))
                    .flatMap(chip -> node.layout().devices(chip, type))
                    .toList();
        };
    }

    private Set<ChipRef> reserve(Placement.Fits fits) {
        String node = fits.after().name();
        nodes.put(node, fits.after());
        Set<ChipRef> chips = new HashSet<>();
        for (Placement.Assignment assignment : fits.assignments()) {
            if (SteeredPod.isSteered(assignment.alternative())) {
                chips.add(new ChipRef(node, assignment.device().chip().index()));
                if (SteeredPod.takesSeat(assignment.alternative())) {
                    seats.computeIfAbsent(node, name -> new HashMap<>())
                            .merge(assignment.device().name(), 1, Integer::sum);
                }
            }
        }
        needed.addAll(chips);
        return chips;
    }
}
