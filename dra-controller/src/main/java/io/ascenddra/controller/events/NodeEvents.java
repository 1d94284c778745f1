package io.ascenddra.controller.events;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.api.model.ObjectReference;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a change of a node's state should tell its operator and its pods. */
public final class NodeEvents {
    private NodeEvents() {}

    /** With no state before, as for a new leader, all that is amiss is told again. */
    public static List<EventSpec> between(@Nullable NodeState before, NodeState after) {
        Set<EventSpec> told = before == null ? Set.of() : amiss(before).collect(toSet());
        Stream<EventSpec> recoveries = after.report().chips().stream()
                .filter(chip -> chip.fault() == null
                        && before != null
                        && before.report().chips().stream()
                                .anyMatch(old -> old.index() == chip.index() && old.fault() != null))
                .map(chip ->
                        EventSpec.normal(node(after), "NpuRecovered", "chip %d is well again".formatted(chip.index())));
        return Stream.concat(amiss(after).distinct().filter(notice -> !told.contains(notice)), recoveries)
                .toList();
    }

    private static Stream<EventSpec> amiss(NodeState node) {
        List<Chip> chips = node.report().chips();
        Stream<EventSpec> labels = ChipLabels.stray(chips.isEmpty() ? Map.of() : node.labels(), chips).stream()
                .map(label -> EventSpec.warning(
                        node(node),
                        "NpuLabelIgnored",
                        "label %s names no chip of this node; write it as %s"
                                .formatted(label, ChipLabels.key(chips.get(0).index()))));
        return Stream.of(chips.stream().flatMap(chip -> faults(node, chip)), plugin(node), labels)
                .flatMap(notices -> notices);
    }

    private static Stream<EventSpec> faults(NodeState node, Chip chip) {
        if (chip.fault() == null) {
            return Stream.empty();
        }
        Stream<EventSpec> pods = node.allocations().stream()
                .filter(allocation ->
                        chip.brokenSince() != null && allocation.device().chip() == chip.index())
                .flatMap(allocation -> allocation.pods().stream())
                .map(pod -> EventSpec.warning(
                        EventSpec.pod(pod.namespace(), pod.name(), pod.uid()),
                        "NpuUnhealthy",
                        "chip %d of node %s, which this pod uses, is broken: %s"
                                .formatted(chip.index(), node.name(), chip.fault())));
        return Stream.concat(
                Stream.of(EventSpec.warning(
                        node(node), "NpuUnhealthy", "chip %d is withheld: %s".formatted(chip.index(), chip.fault()))),
                pods);
    }

    /** A plugin stops at every upgrade, and has nothing to serve on most nodes without NPUs. */
    private static Stream<EventSpec> plugin(NodeState node) {
        NodeReport report = node.report();
        boolean matters = report.phase() != NodeReport.Phase.UNAVAILABLE
                || !report.prepared().isEmpty();
        return Stream.ofNullable(matters ? report.message() : null)
                .map(message ->
                        new EventSpec(node(node), report.phase() != NodeReport.Phase.STOPPED, "NpuPlugin", message));
    }

    private static ObjectReference node(NodeState node) {
        return EventSpec.node(node.name(), node.uid());
    }
}
