package io.ascenddra.controller.metrics;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.ascenddra.allocation.device.ChipMode;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.daemon.MetricFamilies;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The state of the cluster after the leader's last reconcile. */
record ReconcileMetrics(List<PodDemand> pending, Collection<NodeSliceInput> inputs) {
    static final ReconcileMetrics NONE = new ReconcileMetrics(List.of(), List.of());

    MetricSnapshots metrics() {
        MetricSnapshots.Builder all = MetricSnapshots.builder();
        List<NodeState> nodes = inputs.stream()
                .map(input -> input.node().state())
                .filter(node -> !node.report().chips().isEmpty())
                .toList();
        new MetricFamilies<>(all, nodes, node -> Labels.of("node", node.name()))
                .gauge(
                        "ascend_dra_node_serving",
                        "0 while a node with NPUs offers none.",
                        node -> node.serving() ? 1 : 0);

        new MetricFamilies<>(
                        all,
                        nodes.stream()
                                .filter(node -> !node.reservedChips().isEmpty())
                                .toList(),
                        node -> Labels.of("node", node.name()))
                .gauge(
                        "ascend_dra_reserved_chips",
                        "Chips that are withheld for waiting pods.",
                        node -> node.reservedChips().size());
        Map<Labels, Long> pods = pending.stream().collect(groupingBy(ReconcileMetrics::labels, Collectors.counting()));
        new MetricFamilies<>(all, pods.entrySet(), Map.Entry::getKey)
                .gauge("ascend_dra_waiting_pods", "Unscheduled pods whose claims wait for NPUs.", Map.Entry::getValue);

        List<ChipMode> modes = inputs.stream()
                .flatMap(input -> input.modes().values().stream())
                .toList();
        new MetricFamilies<>(
                        all,
                        nodes.isEmpty() ? List.<ChipMode>of() : List.of(ChipMode.OPEN, ChipMode.CLOSING),
                        mode -> Labels.of("state", mode.name().toLowerCase(Locale.ROOT)))
                .gauge(
                        "ascend_dra_steered_chips",
                        "Chips that are open, or closing, to shares.",
                        mode -> Collections.frequency(modes, mode));
        return all.build();
    }

    private static Labels labels(PodDemand pod) {
        return Labels.of(
                "namespace", pod.ref().namespace(),
                "type", pod.types().stream().sorted().map(DeviceType::toString).collect(joining(",")));
    }
}
