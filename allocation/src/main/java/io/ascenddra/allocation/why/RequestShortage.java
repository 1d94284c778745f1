package io.ascenddra.allocation.why;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.device.Withheld;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Describes how far the nodes fall short of one request that fits none of them. */
record RequestShortage(
        Alternative wanted, List<NodeDevices> nodes, ClusterState cluster, PlacementSimulator simulator) {
    private record Free(String node, ShareSize size) {}

    Answer answer() {
        NodeDevice example = nodes.stream().flatMap(this::selected).findFirst().orElse(null);
        if (example == null) {
            String models = nodes.stream()
                    .flatMap(node -> node.held().chips().stream())
                    .map(Chip::model)
                    .distinct()
                    .sorted()
                    .collect(joining(", "));
            return Answer.waits(
                    "No device of class %s matches its request %s; the nodes that it may use have %s."
                            .formatted(wanted.deviceClass(), wanted.name(), models),
                    "Check its selectors, and with kubectl npu doctor whether the cluster offers that class.");
        }
        String noun =
                example.type() == DeviceType.PARTITION ? "vNPU" : example.type().toString();
        return Answer.waits("It needs %s; %s%s.".formatted(needed(noun), found(noun), obstacles()), remedy(noun));
    }

    /** What keeps free devices from the request, in parentheses, if anything does. */
    String obstacles() {
        return withheld() + tainted();
    }

    private String needed(String noun) {
        if (wanted.count().isEmpty()) {
            return "every " + noun + " of a node";
        }
        // Steering provides a seat wherever the rest of the request fits.
        String size = new TreeMap<>(wanted.capacity())
                .entrySet().stream()
                        .filter(amount -> !amount.getKey().equals(Capacity.SEATS))
                        .map(amount -> amount.getKey().equals(Capacity.MEMORY)
                                ? new Bytes(amount.getValue()).toString()
                                : amount.getValue() + " " + amount.getKey())
                        .collect(joining(" and "));
        int count = wanted.count().getAsInt();
        return (count == 1 ? "a " + noun : count + " " + noun + "s") + (size.isEmpty() ? "" : " of " + size);
    }

    private String found(String noun) {
        NodeDevices best = Collections.max(nodes, comparingInt(this::fitting));
        if (fitting(best) > 0) {
            return "the most free on one node is %d, on %s".formatted(fitting(best), best.name());
        }
        return largest(nodes)
                .map(free -> "the largest free %s is %s on %s".formatted(noun, describe(free.size()), free.node()))
                .orElse("none is free");
    }

    /** A chip that other claims use needs no mention, but one that is unhealthy or out of service does. */
    private String withheld() {
        return nodes.stream()
                .flatMap(node -> DeviceAvailability.of(new NodeSliceInput(node, Map.of(), Map.of(), false)).stream())
                .filter(state -> cluster.selects(wanted, state.device()))
                .flatMap(state -> Stream.ofNullable(state.withheld()))
                .filter(withheld -> withheld.reason() != Withheld.Reason.IN_USE)
                .filter(withheld -> withheld.reason() != Withheld.Reason.BROKEN_LINK
                        || wanted.count().orElse(0) != 1)
                .findFirst()
                .map(withheld -> " (some are withheld: %s)".formatted(withheld.message()))
                .orElse("");
    }

    private String tainted() {
        return nodes.stream()
                .flatMap(node -> selected(node).flatMap(device -> node.ruleAgainst(wanted, device).stream()))
                .findFirst()
                .map(rule -> " (some are tainted by DeviceTaintRule %s)".formatted(rule.name()))
                .orElse("");
    }

    private String remedy(String noun) {
        List<NodeDevices> idle = nodes.stream().map(cluster::idle).toList();
        if (idle.stream().noneMatch(node -> fits(wanted, node))) {
            int most = idle.stream().mapToInt(this::fitting).max().orElseThrow();
            String limit = most > 0
                    ? "no node has more than " + most
                    : largest(idle)
                            .map(free -> "no %s is larger than %s".formatted(noun, describe(free.size())))
                            .orElse("no node can make one");
            return "Waiting will not help, as %s: ask for less.".formatted(limit);
        }
        return largest(nodes).isEmpty()
                ? "Wait for other pods to end, or add a node."
                : "Ask for that much, wait for other pods to end, or add a node.";
    }

    /** How many of the requested devices fit. */
    private int fitting(NodeDevices node) {
        int count = 0;
        while (count < wanted.count().orElse(Integer.MAX_VALUE)
                && fits(wanted.withSize(OptionalInt.of(count + 1), wanted.capacity()), node)) {
            count++;
        }
        return count;
    }

    private boolean fits(Alternative alternative, NodeDevices node) {
        return simulator.place(
                        Demand.of("", alternative),
                        node,
                        DeviceOrder.SCHEDULER,
                        cluster.budgets().get())
                instanceof Placement.Fits;
    }

    /** The free device that comes nearest to the requested size, by its scarcest part. */
    private Optional<Free> largest(List<NodeDevices> among) {
        ShareSize size = ShareSize.of(wanted.capacity());
        return among.stream()
                .flatMap(node -> selected(node)
                        .filter(device ->
                                DeviceAvailability.unusable(device, node).isEmpty()
                                        && !node.isReserved(device)
                                        && node.ruleAgainst(wanted, device).isEmpty()
                                        && node.hasRoomFor(device, Map.of()))
                        .map(device -> new Free(node.name(), freeOf(device, node))))
                .max(Comparator.comparingDouble(free -> Math.min(
                        Math.min(
                                (double) free.size().memory().count()
                                        / size.memory().count(),
                                wanted.capacity().containsKey(Capacity.PROCESSES)
                                        ? (double) free.size().processes() / size.processes()
                                        : Double.MAX_VALUE),
                        size.cores() == 0
                                ? Double.MAX_VALUE
                                : (double) free.size().cores() / size.cores())));
    }

    private static ShareSize freeOf(NodeDevice device, NodeDevices node) {
        ShareSize left = node.leftOf(device);
        return device.isDivisible()
                ? new ShareSize(
                        Math.min(left.cores(), device.size().cores()),
                        left.memory().roundedDownTo(Bytes.GIB),
                        left.processes())
                : device.size();
    }

    private String describe(ShareSize size) {
        return (wanted.capacity().containsKey(Capacity.CORES) ? size.cores() + " cores and " : "")
                + size.memory()
                + (wanted.capacity().containsKey(Capacity.PROCESSES) ? " and " + size.processes() + " processes" : "");
    }

    /** Those that pass its selectors, of any size. */
    private Stream<NodeDevice> selected(NodeDevices node) {
        return wanted.types().stream()
                .sorted()
                .flatMap(type -> node.devices(type).stream())
                .filter(device -> cluster.selects(wanted, device));
    }
}
