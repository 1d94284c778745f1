package io.ascenddra.cli.cluster;

import com.google.common.collect.Maps;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.node.PluginHealth;
import io.ascenddra.api.node.PluginPod;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One node's plugin.
 *
 * @param vendorRuntime whether Ascend Docker Runtime is the node's default container runtime
 */
public record PluginState(PluginHealth health, boolean vendorRuntime) {

    /** By node. Includes the nodes whose plugin failed before its first report. */
    public static Map<String, PluginState> read(Cluster cluster) {
        List<PluginPod> pods =
                cluster.driverPods("kubelet-plugin").stream().map(PluginPod::of).toList();
        Map<String, NpuNode> nodes =
                Maps.uniqueIndex(cluster.npuNodes(), node -> node.getMetadata().getName());
        Map<String, PluginState> states = new TreeMap<>();
        PluginHealth.byNode(Maps.transformValues(nodes, NpuNode::getStatus), pods)
                .forEach((name, health) -> {
                    NpuNode node = nodes.get(name);
                    states.put(
                            name,
                            new PluginState(
                                    health,
                                    node != null
                                            && node.getMetadata()
                                                    .getAnnotations()
                                                    .containsKey(NpuNode.VENDOR_RUNTIME)));
                });
        return states;
    }

    public NodeReport report() {
        return health.report();
    }
}
