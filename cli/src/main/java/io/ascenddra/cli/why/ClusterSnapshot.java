package io.ascenddra.cli.why;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.device.TaintRule;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.PluginState;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Every node's NPUs with what is allocated on them, and the DeviceClasses, in the model that the controller uses.
 *
 * @param stopped the nodes that have NPUs, or may have them, and whose plugin offers nothing
 * @param claims by {@code namespace/name}
 */
record ClusterSnapshot(
        Settings settings,
        ClusterFeatures features,
        List<NodeDevices> nodes,
        List<NodeState> stopped,
        Map<String, NpuClaim> claims,
        List<ChipReservation> reservations,
        RequestResolver resolver) {
    static ClusterSnapshot read(Cluster cluster) {
        Settings settings = cluster.deviceSettings();
        Map<String, NodeInfo> nodes =
                cluster.list(Node.class).stream().map(NodeInfo::of).collect(toMap(NodeInfo::name, node -> node));
        // The shape of the slices does not change what fits.
        ClusterFeatures features = new ClusterFeatures(
                !"fixed".equals(cluster.driverConfig("ascend-dra-cluster").get("layout")),
                true,
                new KubernetesVersion(Cluster.parse(cluster.raw("/version"), JsonNode.class)
                        .path("gitVersion")
                        .asString("")));
        Map<String, Set<AllocatedDevice>> allocations = new HashMap<>();
        Map<String, NpuClaim> claims = cluster.list(ResourceClaim.class, Query.ALL_NAMESPACES).stream()
                .map(NpuClaim::of)
                .collect(toMap(NpuClaim::key, claim -> claim));
        claims.values()
                .forEach(claim -> claim.node()
                        .ifPresent(node -> allocations
                                .computeIfAbsent(node, name -> new HashSet<>())
                                .addAll(claim.devices())));
        List<NodeDevices> devices = new ArrayList<>();
        List<NodeState> stopped = new ArrayList<>();
        List<TaintRule> rules = cluster.taintRules();
        List<ChipReservation> reservations = cluster.reservations();
        PluginState.read(cluster).forEach((name, plugin) -> {
            NodeInfo node = nodes.get(name);
            if (node != null && NodeState.isValid(plugin.report())) {
                NodeState state = NodeState.of(
                        node,
                        plugin.report(),
                        pod -> true,
                        allocations.getOrDefault(name, Set.of()),
                        rules,
                        reservations);
                if (!plugin.report().chips().isEmpty()) {
                    devices.add(NodeDevices.of(state, settings, features));
                }
                if (plugin.hasFailed()) {
                    stopped.add(state);
                }
            }
        });
        Map<String, NpuClass> classes = cluster.list(DeviceClass.class).stream()
                .map(NpuClass::of)
                .collect(toMap(NpuClass::name, found -> found));
        return new ClusterSnapshot(
                settings,
                features,
                devices,
                stopped,
                claims,
                reservations,
                new RequestResolver(new DeviceMatcher(), classes));
    }

    /** The node as it would be with nothing allocated, and with every chip healthy and in service. */
    NodeDevices idle(NodeDevices node) {
        NodeReport report = node.state().report();
        NodeReport empty = new NodeReport(
                NodeReport.Phase.SERVING,
                null,
                null,
                report.driverVersion(),
                report.summary(),
                report.chips().stream().map(chip -> chip.withFault(null)).toList(),
                List.of(),
                List.of());
        NodeInfo unlabelled = new NodeInfo(node.name(), node.state().uid(), Map.of(), List.of(), Map.of(), null);
        return NodeDevices.of(
                NodeState.of(unlabelled, empty, pod -> true, Set.of(), List.of(), List.of()), settings, features);
    }
}
