package io.ascenddra.controller.events;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.api.model.ObjectReference;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Events that a change of a node's state causes, on the Node and on its pods. */
final class NodeEvents {
    private NodeEvents() {}

    /** With no earlier state, as for a new leader, every current problem is reported again. */
    static List<EventSpec> between(@Nullable NodeState before, NodeState after) {
        Set<EventSpec> reported = before == null ? Set.of() : problems(before).collect(toSet());
        Stream<EventSpec> recoveries = after.report().chips().stream()
                .filter(chip -> chip.fault() == null
                        && before != null
                        && before.report().chips().stream()
                                .anyMatch(old -> old.index() == chip.index() && old.fault() != null))
                .map(chip -> EventSpec.normal(
                        node(after), "NpuRecovered", "chip %d is healthy again".formatted(chip.index())));
        return Stream.concat(problems(after).distinct().filter(event -> !reported.contains(event)), recoveries)
                .toList();
    }

    private static Stream<EventSpec> problems(NodeState node) {
        List<Chip> chips = node.report().chips();
        Stream<EventSpec> labels = ChipLabels.stray(chips.isEmpty() ? Map.of() : node.labels(), chips).stream()
                .map(label -> EventSpec.warning(
                        node(node),
                        "NpuLabelIgnored",
                        "label %s names no chip of this node; write it as %s"
                                .formatted(label, ChipLabels.key(chips.get(0).index()))));
        return Stream.of(chips.stream().flatMap(chip -> faults(node, chip)), links(node), plugin(node), labels)
                .flatMap(events -> events);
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
                        SnapshotBuilder.reference(pod),
                        "NpuUnhealthy",
                        "chip %d of node %s, which this pod uses, is broken: %s"
                                .formatted(chip.index(), node.name(), chip.fault())));
        return Stream.concat(
                Stream.of(EventSpec.warning(
                        node(node), "NpuUnhealthy", "chip %d is withheld: %s".formatted(chip.index(), chip.fault()))),
                pods);
    }

    private static Stream<EventSpec> links(NodeState node) {
        return node.report().chips().stream()
                .filter(chip -> chip.brokenLink() != null)
                .map(chip -> EventSpec.warning(
                        node(node),
                        "NpuLinkBroken",
                        "chip %d serves only pods with one chip: %s".formatted(chip.index(), chip.brokenLink())));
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
