package io.ascenddra.controller.metrics;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.ascenddra.allocation.device.ChipMode;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.cache.PendingPod;
import io.ascenddra.daemon.MetricFamilies;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** How the leader's last round left the cluster. */
record ReconcileMetrics(List<PendingPod> waiting, Collection<NodeSliceInput> situations) {
    static final ReconcileMetrics NONE = new ReconcileMetrics(List.of(), List.of());

    MetricSnapshots metrics() {
        MetricSnapshots.Builder all = MetricSnapshots.builder();
        List<NodeState> nodes = situations.stream()
                .map(situation -> situation.site().node())
                .filter(node -> !node.report().chips().isEmpty())
                .toList();
        new MetricFamilies<>(all, nodes, node -> Labels.of("node", node.name()))
                .gauge(
                        "ascend_dra_node_serving",
                        "0 while a node with NPUs offers none.",
                        node -> node.serving() ? 1 : 0);

        Map<Labels, Long> pods = waiting.stream().collect(groupingBy(ReconcileMetrics::labels, Collectors.counting()));
        new MetricFamilies<>(all, pods.entrySet(), Map.Entry::getKey)
                .gauge("ascend_dra_waiting_pods", "Unscheduled pods whose claims wait for NPUs.", Map.Entry::getValue);

        List<ChipMode> gates = situations.stream()
                .flatMap(situation -> situation.gates().values().stream())
                .toList();
        new MetricFamilies<>(
                        all,
                        nodes.isEmpty() ? List.<ChipMode>of() : List.of(ChipMode.OPEN, ChipMode.CLOSING),
                        gate -> Labels.of("state", gate.name().toLowerCase(Locale.ROOT)))
                .gauge(
                        "ascend_dra_steered_chips",
                        "Chips that are open, or closing, to shares.",
                        gate -> Collections.frequency(gates, gate));
        return all.build();
    }

    private static Labels labels(PendingPod pod) {
        return Labels.of(
                "namespace", pod.ref().namespace(),
                "type", pod.wants().stream().sorted().map(DeviceType::toString).collect(joining(",")));
    }
}
