package io.ascenddra.cli.cluster;

import static java.util.stream.Collectors.groupingBy;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.node.PluginPod;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One node's plugin, as its NpuNode and its pod show it together. The controller, which corrects the NpuNode of a plugin that
 * is down, may be down too.
 *
 * @param hasFailed whether the node offers nothing although it has NPUs, or may have them
 * @param vendorRuntime whether Ascend Docker Runtime is the node's default container runtime
 */
public record PluginState(NodeReport report, boolean hasFailed, boolean vendorRuntime) {

    /** By node. Includes the nodes whose plugin failed before its first report. */
    public static Map<String, PluginState> read(Cluster cluster) {
        List<PluginPod> pods =
                cluster.driverPods("kubelet-plugin").stream().map(PluginPod::of).toList();
        Map<String, PluginState> states = new TreeMap<>();
        for (PluginPod pod : pods) {
            if (pod.failure() != null) {
                states.put(pod.node(), new PluginState(NodeReport.unavailable(pod.failure(), pod.name()), true, false));
            }
        }
        Map<String, List<PluginPod>> byNode = pods.stream().collect(groupingBy(PluginPod::node));
        for (NpuNode npus : cluster.npuNodes()) {
            String node = npus.getMetadata().getName();
            states.put(node, of(npus, byNode.getOrDefault(node, List.of())));
        }
        return states;
    }

    private static PluginState of(NpuNode npus, List<PluginPod> pods) {
        NodeReport report = PluginPod.correct(npus.getStatus(), pods);
        boolean unready = !pods.isEmpty() && pods.stream().noneMatch(PluginPod::ready);
        if (unready && report.phase() == NodeReport.Phase.SERVING) {
            report = report.stopped(
                    "the plugin's pod %s is not ready".formatted(pods.get(0).name()));
        }
        return new PluginState(
                report,
                report.phase() != NodeReport.Phase.SERVING
                        && (unready
                                || !report.chips().isEmpty()
                                || !report.prepared().isEmpty()),
                npus.getMetadata().getAnnotations().containsKey(NpuNode.VENDOR_RUNTIME));
    }
}
