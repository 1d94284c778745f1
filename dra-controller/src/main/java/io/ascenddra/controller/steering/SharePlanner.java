package io.ascenddra.controller.steering;

import static java.util.Objects.requireNonNull;

import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.placement.AllocatorProfile;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.placement.UnfitCache;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.cache.ClusterSnapshot;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Chooses chips for pending pods, one pod after another. It opens an idle chip only when no open one has room. */
final class SharePlanner {
    /** In the units of a {@link CostBudget}: about a second, for which a change of a chip's health may have to wait. */
    private static final long WORK_PER_RECONCILE = 200_000;

    /** What each pod still gets after that, which is enough for an ordinary one that fits. */
    private static final long WORK_PER_LATE_POD = 500;

    private final DeviceMatcher matcher;
    private final ClusterFeatures features;

    /** By name, each with what has been planned on it so far. */
    private final Map<String, NodeDevices> nodes = new HashMap<>();

    /** Chips that have shares, or have been chosen for an earlier pod. */
    private final Set<ChipRef> needed;

    private final Set<ChipRef> wasOpen;
    private final Map<String, Map<DeviceName, Integer>> seats = new HashMap<>();

    private final UnfitCache unfitCache;
    private long spent;

    /** Either the chips, all of one node, or why there are none. */
    record Choice(Set<ChipRef> chips, Placement.@Nullable Reason unfit) {}

    SharePlanner(
            ClusterSnapshot snapshot,
            Set<ChipRef> shared,
            Set<ChipRef> wasOpen,
            DeviceMatcher matcher,
            UnfitCache unfitCache) {
        snapshot.nodes().stream()
                .filter(node -> !node.shareChips().isEmpty())
                .forEach(node -> nodes.put(node.name(), node));
        features = snapshot.features();
        needed = new HashSet<>(shared);
        this.wasOpen = wasOpen;
        this.matcher = matcher;
        this.unfitCache = unfitCache;
    }

    /** False in the fixed layout. */
    boolean hasChips() {
        return !nodes.isEmpty();
    }

    /**
     * Reserves the chips against later pods. {@code current} are those of its attempt, and {@code tried} are avoided.
     * Empty if this reconcile has done enough work: the next one goes on from the nodes that are still untried.
     */
    Optional<Choice> choose(SteeredPod pod, Set<ChipRef> current, Set<ChipRef> tried) {
        ChipPreference preference = new ChipPreference(pod.packing(), current, tried, wasOpen);
        PlacementSimulator simulator = new PlacementSimulator(
                matcher, AllocatorProfile.of(pod.source().pod().scheduler(), features));
        IdentityHashMap<NodeDevices, Placement.Reason> unfit =
                unfitCache.of(pod.demand(), simulator.allocator(), nodes.values());
        List<NodeDevices> eligible = nodes.values().stream()
                .filter(node -> pod.source().nodes().includes(node.state()))
                .toList();
        List<NodeDevices> ranked = preference.nodes(eligible.stream().filter(node -> !unfit.containsKey(node)));
        Predicate<ChipRef> opensNothing = chip ->
                (pod.packing().spreads() || needed.contains(chip) || current.contains(chip)) && !hasBrokenLink(chip);
        long limit = Math.max(WORK_PER_RECONCILE, spent + WORK_PER_LATE_POD);
        for (Predicate<ChipRef> pass : List.<Predicate<ChipRef>>of(opensNothing, chip -> true)) {
            for (NodeDevices node : ranked) {
                List<ChipLayout> all = node.shareChips().stream()
                        .filter(chip -> !node.isReserved(chip))
                        .toList();
                List<ChipLayout> chips = all.stream()
                        .filter(chip ->
                                pass.and(ref -> !tried.contains(ref)).test(new ChipRef(node.name(), chip.index())))
                        .sorted(preference.chips(node, needed))
                        .toList();
                if (chips.isEmpty() || unfit.containsKey(node)) {
                    continue;
                }
                Placement placement =
                        spent < limit ? place(pod, node, chips, simulator).orElse(null) : null;
                if (placement == null) {
                    return Optional.empty();
                }
                if (placement instanceof Placement.Fits fits) {
                    return Optional.of(new Choice(reserve(fits), null));
                }
                if (chips.size() == all.size()) {
                    unfit.put(node, ((Placement.Unfit) placement).reason());
                }
            }
        }
        return Optional.of(new Choice(
                Set.of(),
                eligible.stream()
                        .map(node -> unfit.getOrDefault(node, Placement.Reason.NOT_ENOUGH_DEVICES))
                        .max(Comparator.naturalOrder())
                        .orElse(Placement.Reason.NO_ELIGIBLE_NODE)));
    }

    /** Such a chip is offered only when no other of its node fits, even if that one has to be opened. */
    private boolean hasBrokenLink(ChipRef chip) {
        return requireNonNull(nodes.get(chip.node())).chipsWithBrokenLinks().stream()
                .anyMatch(broken -> broken.index() == chip.chip());
    }

    /** By node and device, for the pods placed so far. */
    Map<String, Map<DeviceName, Integer>> seats() {
        return seats;
    }

    /** A pod is refused only if one node takes a whole budget, so the size of the cluster is never held against it. */
    private Optional<Placement> place(
            SteeredPod pod, NodeDevices node, List<ChipLayout> chips, PlacementSimulator simulator) {
        boolean late = spent >= WORK_PER_RECONCILE;
        CostBudget budget = late ? new CostBudget(WORK_PER_LATE_POD) : new CostBudget();
        try {
            return Optional.of(simulator.place(pod.demand(), node, order(chips), budget));
        } catch (RefusedException overBudget) {
            if (!late) {
                throw overBudget;
            }
            return Optional.empty();
        } finally {
            spent += budget.spent();
        }
    }

    private static DeviceOrder order(List<ChipLayout> chips) {
        return (alternative, type, node) -> {
            if (!SteeredPod.isSteered(alternative)) {
                return DeviceOrder.SCHEDULER.candidates(alternative, type, node);
            }
            if (type == DeviceType.PARTITION && alternative.types().contains(DeviceType.SHARE)) {
                return List.of();
            }
            return chips.stream()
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
