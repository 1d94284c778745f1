package io.ascenddra.allocation.placement;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.DeviceConstraint;
import io.ascenddra.allocation.request.NpuRequest;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.allocation.selector.Match;
import io.ascenddra.api.Driver;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A depth-first search in the scheduler's order: requests, then alternatives, then devices. The first fit wins. */
final class PlacementSearch {
    private static final int MAX_STEPS = 20_000;

    private final Demand demand;
    private final AllocatorProfile allocator;
    private final Candidates candidates;
    private final CostBudget budget;
    private final List<Placement.Assignment> chosen = new ArrayList<>();
    private final Set<DeadEnd> deadEnds = new HashSet<>();
    private int steps;

    /** The requests from this one on did not fit after these choices, in whichever order they were made. */
    private record DeadEnd(int request, Multiset<Object> choices) {}

    PlacementSearch(Demand demand, AllocatorProfile allocator, Candidates candidates, CostBudget budget) {
        this.demand = demand;
        this.allocator = allocator;
        this.candidates = candidates;
        this.budget = budget;
    }

    Placement run(NodeDevices node) {
        // The scheduler finds the devices of each request for all of them before it starts to search.
        if (demand.alternatives().stream()
                .filter(alternative -> alternative.count().isEmpty())
                .anyMatch(candidates::failsOnAny)) {
            return new Placement.Unfit(Placement.Reason.SELECTOR_FAILS);
        }
        return (isWithinClaimLimit() && eachRequestFitsAlone() && hasEnoughDevices(node)
                        ? placeRequest(0, node)
                        : Optional.<Placement>empty())
                .orElseGet(() -> new Placement.Unfit(
                        demand.requests().stream().allMatch(candidates::anyMatches)
                                ? Placement.Reason.NOT_ENOUGH_DEVICES
                                : Placement.Reason.NO_MATCHING_DEVICE));
    }

    /** The scheduler checks this before it searches, so it meets no failing selector then. */
    private boolean isWithinClaimLimit() {
        return demand.requests().stream()
                .collect(groupingBy(
                        NpuRequest::claim,
                        Collectors.summingLong(request -> request.alternatives().stream()
                                .mapToLong(alternative -> alternative
                                        .count()
                                        .orElseGet(() -> matching(alternative).size()))
                                .min()
                                .orElse(0))))
                .values()
                .stream()
                .allMatch(devices -> devices <= Model.LARGEST_SET);
    }

    private List<NodeDevice> matching(Alternative alternative) {
        return candidates.of(alternative).stream()
                .filter(device -> candidates.match(alternative, device) != Match.NO)
                .toList();
    }

    /** Otherwise every combination for the earlier requests would be tried before a later one is found not to fit. */
    private boolean eachRequestFitsAlone() {
        return demand.requests().stream()
                .skip(1)
                .allMatch(request -> request.alternatives().stream().anyMatch(alternative -> {
                    int count = alternative.count().orElse(1);
                    return candidates.free(alternative).limit(count).count() == count;
                }));
    }

    /** Checked first: a node with one device too few is the most common failure, and would cost the most combinations. */
    private boolean hasEnoughDevices(NodeDevices node) {
        List<Alternative> required = demand.requests().stream()
                .filter(request -> request.alternatives().size() == 1)
                .map(request -> request.alternatives().get(0))
                .toList();
        long needed =
                required.stream().mapToLong(only -> only.count().orElse(1)).sum();
        if (needed <= 1) {
            return true;
        }
        Map<DeviceName, NodeDevice> free = new HashMap<>();
        required.stream().flatMap(candidates::free).forEach(device -> free.put(device.name(), device));
        return free.values().stream()
                        .mapToLong(device -> mostUses(device, required, node))
                        .sum()
                >= needed;
    }

    /** A share device serves each request once at most, and no more of them than it has room for of the smallest. */
    private long mostUses(NodeDevice device, List<Alternative> required, NodeDevices node) {
        if (!device.isDivisible() || !allocator.reusesShareDevice()) {
            return 1;
        }
        ShareSize left = node.leftOf(device);
        List<ShareSize> sizes = required.stream()
                .filter(only -> only.types().contains(device.type()))
                .map(only -> device.sizeFor(only.capacity()))
                .toList();
        long memory =
                sizes.stream().mapToLong(size -> size.memory().count()).min().orElse(1);
        int cores = sizes.stream().mapToInt(ShareSize::cores).min().orElse(0);
        return Math.min(
                Math.min(sizes.size(), left.memory().count() / memory),
                cores == 0 ? Long.MAX_VALUE : left.cores() / cores);
    }

    /** Empty to make the caller try its next choice. */
    private Optional<Placement> placeRequest(int index, NodeDevices node) {
        if (index == demand.requests().size()) {
            return Optional.of(new Placement.Fits(List.copyOf(chosen), node));
        }
        if (index > 0 && !deadEnds.add(new DeadEnd(index, choices()))) {
            return Optional.empty();
        }
        for (Alternative alternative : demand.requests().get(index).alternatives()) {
            List<NodeDevice> devices =
                    alternative.count().isEmpty() ? matching(alternative) : candidates.of(alternative);
            int count = alternative.count().orElse(Math.max(1, devices.size()));
            Optional<Placement> result = count <= Model.LARGEST_SET - devicesOfClaim(index)
                    ? placeDevices(index, alternative, devices, count, node)
                    : Optional.empty();
            if (result.isPresent()) {
                return result;
            }
        }
        return Optional.empty();
    }

    /** A request's devices are chosen in list order, so no set is tried twice. */
    private Optional<Placement> placeDevices(
            int index, Alternative alternative, List<NodeDevice> devices, int count, NodeDevices node) {
        if (count == 0) {
            return placeRequest(index + 1, node);
        }
        Set<Object> tried = new HashSet<>();
        boolean all = alternative.count().isEmpty();
        for (int i = 0; i < (all ? Math.min(1, devices.size()) : devices.size()); i++) {
            NodeDevice device = devices.get(i);
            if (node.taken().contains(device.name()) || !tried.add(device.identity())) {
                continue;
            }
            budget.spend(1);
            Match match = candidates.match(alternative, device);
            if (match == Match.FAILS || ++steps > MAX_STEPS) {
                return Optional.of(new Placement.Unfit(
                        match == Match.FAILS ? Placement.Reason.SELECTOR_FAILS : Placement.Reason.SEARCH_LIMIT));
            }
            Placement.Assignment next =
                    new Placement.Assignment(demand.requests().get(index), alternative, device);
            if (!match.isPossible() || !hasRoom(node, device, alternative)) {
                continue;
            }
            if (constraintsOn(next).stream().allMatch(constraint -> holds(constraint, next))) {
                chosen.add(next);
                Optional<Placement> result = placeDevices(
                        index, alternative, devices.subList(i + 1, devices.size()), count - 1, next.applyTo(node));
                if (result.isPresent()) {
                    return result;
                }
                chosen.remove(chosen.size() - 1);
            } else if (all) {
                return Optional.of(new Placement.Unfit(Placement.Reason.ALL_BREAKS_CONSTRAINT));
            }
        }
        return Optional.empty();
    }

    private boolean hasRoom(NodeDevices node, NodeDevice device, Alternative alternative) {
        return node.hasRoomFor(device, alternative.capacity())
                && (allocator.reusesShareDevice()
                        || chosen.stream()
                                .noneMatch(other -> other.device().name().equals(device.name())));
    }

    /** A device that lacks the attribute meets neither kind of constraint. */
    private boolean holds(DeviceConstraint constraint, Placement.Assignment next) {
        budget.spend(chosen.size());
        Object value = valueOf(constraint, next);
        return value != null
                && chosen.stream()
                        .filter(other -> constraint.covers(other.request(), other.alternative()))
                        .allMatch(other -> value.equals(valueOf(constraint, other)) != constraint.distinct());
    }

    private static @Nullable Object valueOf(DeviceConstraint constraint, Placement.Assignment assignment) {
        String ownDomain = Driver.NAME + "/";
        String name = constraint.attribute();
        return assignment
                .device()
                .attributes()
                .get(name.startsWith(ownDomain) ? name.substring(ownDomain.length()) : name);
    }

    private List<DeviceConstraint> constraintsOn(Placement.Assignment assignment) {
        return demand.constraints().stream()
                .filter(constraint -> constraint.covers(assignment.request(), assignment.alternative()))
                .toList();
    }

    private long devicesOfClaim(int index) {
        String claim = demand.requests().get(index).claim();
        return chosen.stream()
                .filter(assignment -> assignment.request().claim().equals(claim))
                .count();
    }

    /** The part of the choices so far that can affect a later request. */
    private Multiset<Object> choices() {
        budget.spend(chosen.size());
        return HashMultiset.create(Lists.transform(
                chosen,
                choice -> List.of(
                        choice.device().allocationFor(choice.alternative().capacity()),
                        choice.request().claim(),
                        constraintsOn(choice))));
    }
}
