package io.ascenddra.cli.why;

import static java.util.stream.Collectors.toMap;

import com.google.common.base.Suppliers;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.device.TaintRule;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.priority.ClusterPods;
import io.ascenddra.allocation.priority.DisruptionBudget;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.allocation.why.ClusterState;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.PluginHealth;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.PluginState;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads from the API server what the controller has in its cache. */
record ClusterStateReader(Cluster cluster) {

    ClusterState read() {
        Settings settings = cluster.deviceSettings();
        Map<String, NodeInfo> nodes =
                cluster.list(Node.class).stream().map(NodeInfo::of).collect(toMap(NodeInfo::name, node -> node));
        ClusterFeatures features = cluster.features();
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
        PluginState.read(cluster).forEach((name, read) -> {
            PluginHealth plugin = read.health();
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
        return new ClusterState(
                settings,
                features,
                devices,
                stopped,
                (namespace, name) -> Optional.ofNullable(claims.get(namespace + "/" + name)),
                reservations,
                new RequestResolver(new DeviceMatcher(), classes),
                Suppliers.memoize(this::pods),
                CostBudget::untimed);
    }

    private Optional<ClusterPods> pods() {
        try {
            return Optional.of(new ClusterPods(
                    cluster.list(Pod.class, Query.ALL_NAMESPACES).stream()
                            .flatMap(pod -> PodInfo.of(pod).stream())
                            .toList(),
                    cluster.list(PodDisruptionBudget.class, Query.ALL_NAMESPACES).stream()
                            .map(DisruptionBudget::of)
                            .toList(),
                    cluster.podGroups(),
                    Instant.now()));
        } catch (RefusedException cannotListPods) {
            return Optional.empty();
        }
    }
}
