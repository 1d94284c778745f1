package io.ascenddra.allocation.why;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.Withheld;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.SpareOffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Says, chip by chip, why no node lends what a request asks for. It gives only amounts, and names no claim. */
record SpareShortage(Alternative wanted, List<NodeDevices> nodes, ClusterState cluster) {
    static final Answer LENDING_IS_OFF = Answer.waits(
            "It needs spare capacity, and lending is off.",
            "Request class ascend-share, or have settings.spare.enabled set.");

    private static final int NODES_SHOWN = 3;

    /** Empty if no spare device passes the request's selectors. */
    Optional<Answer> answer() {
        if (!cluster.settings().spare().enabled()) {
            return Optional.of(LENDING_IS_OFF);
        }
        if (!cluster.features().dynamic()) {
            return Optional.of(Answer.waits(
                    "It needs spare capacity, and this cluster has the fixed layout, which lends nothing.",
                    "Request class ascend-share; kubectl npu doctor names the feature gates that are off."));
        }
        List<NodeDevices> lenders = nodes.stream()
                .filter(node -> selected(node).findAny().isPresent())
                .sorted(comparing(this::mostLeft, Comparator.reverseOrder()))
                .toList();
        if (lenders.isEmpty()) {
            return Optional.empty();
        }
        String shown = lenders.stream().limit(NODES_SHOWN).map(this::describe).collect(joining(" "));
        String others = lenders.size() > NODES_SHOWN ? " No other node has a chip with more left." : "";
        return Optional.of(Answer.waits("It needs %s. %s%s".formatted(needed(), shown, others), remedy(lenders)));
    }

    private ShareSize size() {
        return ShareSize.of(wanted.capacity());
    }

    private String needed() {
        int count = wanted.count().orElse(1);
        return size().memory() + " of spare memory"
                + (wanted.capacity().containsKey(Capacity.PROCESSES) ? " and " + size().processes() + " processes" : "")
                + (count > 1 ? " on each of " + count + " chips" : "");
    }

    /** Chips with the same cause are named together. */
    private String describe(NodeDevices node) {
        Map<String, List<Integer>> byCause = new LinkedHashMap<>();
        selected(node)
                .sorted(comparingInt(device -> device.name().chip()))
                .forEach(device -> byCause.computeIfAbsent(cause(device, node), cause -> new ArrayList<>())
                        .add(device.name().chip()));
        return byCause.entrySet().stream()
                .map(chips -> "%s %s: %s"
                        .formatted(
                                chips.getValue().size() == 1 ? "chip" : "chips",
                                Joiner.on(", ").join(chips.getValue()),
                                chips.getKey()))
                .collect(joining("; ", "On " + node.name() + ", ", "."));
    }

    private String cause(NodeDevice device, NodeDevices node) {
        Optional<String> closed = whyClosed(device, node);
        if (closed.isPresent()) {
            return closed.get();
        }
        SpareOffer offer = node.spare().offerOf(device.name().chip());
        SpareOffer left = node.spare().leftOn(device.name().chip());
        if (offer.memory().compareTo(size().memory()) < 0) {
            return "only %s is spare".formatted(offer.memory());
        }
        if (left.memory().compareTo(size().memory()) < 0) {
            return left.memory().equals(Bytes.ZERO)
                    ? "all of its spare %s is lent".formatted(offer.memory())
                    : "all but %s of its spare %s is lent".formatted(left.memory(), offer.memory());
        }
        if (left.tenants() == 0) {
            return "it has its %d tenants".formatted(Capacity.TENANTS_PER_CHIP);
        }
        return left.processes() < size().processes()
                ? "only %d processes are left".formatted(left.processes())
                : "it has room";
    }

    private Optional<String> whyClosed(NodeDevice device, NodeDevices node) {
        return DeviceAvailability.unusable(device, node)
                .map(Withheld::message)
                .or(() -> node.ruleAgainst(wanted, device)
                        .map(rule -> "it is tainted by DeviceTaintRule " + rule.name()));
    }

    private Bytes mostLeft(NodeDevices node) {
        return selected(node)
                .filter(device -> whyClosed(device, node).isEmpty())
                .map(device -> node.leftOf(device).memory())
                .max(Comparator.naturalOrder())
                .orElse(Bytes.ZERO);
    }

    private String remedy(List<NodeDevices> lenders) {
        List<NodeDevices> idle = lenders.stream().map(cluster::idle).toList();
        long chips = idle.stream()
                .mapToLong(node -> selected(node)
                        .filter(device -> node.hasRoomFor(device, wanted.capacity()))
                        .count())
                .max()
                .orElseThrow();
        if (chips >= wanted.count().orElse(1)) {
            return "Wait for capacity to become spare, ask for less, or request class ascend-share.";
        }
        return chips > 0
                ? "Waiting will not help, as no node has more than %d %s so much: ask for fewer."
                        .formatted(chips, chips == 1 ? "chip that lends" : "chips that lend")
                : "Waiting will not help, as an idle chip lends %s and %d processes at most, and no cores: ask for less."
                        .formatted(Collections.max(Lists.transform(idle, this::mostLeft)), Capacity.PROCESSES_PER_CHIP);
    }

    private Stream<NodeDevice> selected(NodeDevices node) {
        return node.devices(DeviceType.SPARE).stream().filter(device -> cluster.selects(wanted, device));
    }
}
