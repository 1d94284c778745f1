package io.ascenddra.api.node;

import static java.util.stream.Collectors.groupingBy;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One node's plugin, as its NpuNode and its pod show it together. The NpuNode of a plugin that is down is corrected only
 * after some seconds, and not at all while the controller is down too.
 *
 * @param hasFailed whether the node offers nothing although it has NPUs, or may have them
 */
public record PluginHealth(NodeReport report, boolean hasFailed) {
    /** Includes the nodes whose plugin failed before its first report. */
    public static Map<String, PluginHealth> byNode(Map<String, NodeReport> reports, Collection<PluginPod> pods) {
        Map<String, PluginHealth> states = new TreeMap<>();
        for (PluginPod pod : pods) {
            if (pod.failure() != null) {
                states.put(pod.node(), new PluginHealth(NodeReport.unavailable(pod.failure(), pod.name()), true));
            }
        }
        Map<String, List<PluginPod>> podsByNode = pods.stream().collect(groupingBy(PluginPod::node));
        reports.forEach((node, report) -> states.put(node, of(report, podsByNode.getOrDefault(node, List.of()))));
        return states;
    }

    private static PluginHealth of(NodeReport written, List<PluginPod> pods) {
        NodeReport report = PluginPod.correct(written, pods);
        boolean unready = !pods.isEmpty() && pods.stream().noneMatch(PluginPod::ready);
        if (unready && report.phase() == NodeReport.Phase.SERVING) {
            report = report.stopped(
                    "the plugin's pod %s is not ready".formatted(pods.get(0).name()));
        }
        return new PluginHealth(
                report,
                report.phase() != NodeReport.Phase.SERVING
                        && (unready
                                || !report.chips().isEmpty()
                                || !report.prepared().isEmpty()));
    }
}
