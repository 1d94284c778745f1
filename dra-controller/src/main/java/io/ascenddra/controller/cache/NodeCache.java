package io.ascenddra.controller.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.device.TaintRule;
import io.ascenddra.allocation.priority.ReservationsFormat;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.api.Digest;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.node.PluginHealth;
import io.ascenddra.api.node.PluginPod;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Joins each NpuNode with its Node and its plugin's pod, and keeps the devices that follow from them. */
final class NodeCache {
    private static final OptionalCache.Kind TAINT_RULES = new OptionalCache.Kind(
            "resource.k8s.io", List.of("v1", "v1beta2", "v1alpha3"), "DeviceTaintRule", "devicetaintrules", false);

    private final Supplier<Settings> settings;
    private final SkippedObjects skipped;
    private final ObjectCache<Report> reports = new ObjectCache<>();
    private final ObjectCache<VendorNode> nodes = new ObjectCache<>();
    private final ObjectCache<PluginPod> plugins = new ObjectCache<>();
    private final OptionalCache<TaintRule> taintRules;
    private final ObjectCache<List<ChipReservation>> reservations = new ObjectCache<>();
    private final String namespace;
    private final Map<String, NodeDevices> devices = new ConcurrentHashMap<>();

    /** {@code hardware} is equal for nodes whose devices differ only in their UUIDs, bus addresses and places in a super-pod. */
    private record Report(ObjectReference npuNode, NodeReport status, String hardware) {}

    /** Returns after the first lists. {@code namespace} is the driver's. */
    NodeCache(KubernetesClient client, String namespace, Supplier<Settings> settings, SkippedObjects skipped) {
        this.settings = settings;
        this.skipped = skipped;
        this.namespace = namespace;
        taintRules = new OptionalCache<>(client, TAINT_RULES, TaintRule::of, skipped);
        reservations.watch(
                client.configMaps().inNamespace(namespace).withName(ReservationsFormat.CONFIG_MAP),
                stored -> Optional.of(ReservationsFormat.read(stored.getData())),
                skipped);
        reports.addListener(
                (before, after) -> Stream.ofNullable(before).forEach(old -> devices.remove(old.npuNode.getName())));
        // Untyped, since one NpuNode that cannot be read would fail the list of all.
        reports.watch(
                client.genericKubernetesResources(ResourceDefinitionContext.fromResourceType(NpuNode.class)),
                npuNode -> Optional.ofNullable(npuNode.<Object>get("status"))
                        .map(status -> report(
                                npuNode, client.getKubernetesSerialization().convertValue(status, NodeReport.class))),
                skipped);
        nodes.watch(
                client.nodes(),
                node -> Optional.of(VendorNode.of(node, settings.get().legacy())),
                skipped);
        plugins.watch(
                client.pods().inNamespace(namespace).withLabel("app.kubernetes.io/component", "kubelet-plugin"),
                pod -> Optional.of(PluginPod.of(pod)),
                skipped);
    }

    void onChange(Runnable listener) {
        List.of(reports, nodes, plugins, reservations).forEach(cache -> cache.onChange(listener));
        taintRules.onChange(listener);
    }

    List<ChipReservation> reservations() {
        return reservations.get(namespace + "/" + ReservationsFormat.CONFIG_MAP).orElse(List.of());
    }

    Set<String> names() {
        return reports.asMap().keySet();
    }

    Stream<NodeInfo> all() {
        return nodes.values().stream().map(VendorNode::info);
    }

    Optional<NodeReport> report(String name) {
        return reports.get(name).map(Report::status);
    }

    /** The nodes whose plugin has failed, each with the cause in its report. */
    List<NodeState> stopped(Function<String, Set<AllocatedDevice>> allocations) {
        return PluginHealth.byNode(Maps.transformValues(reports.asMap(), Report::status), plugins.values())
                .entrySet()
                .stream()
                .filter(plugin -> plugin.getValue().hasFailed()
                        && NodeState.isValid(plugin.getValue().report()))
                .flatMap(plugin -> nodes.get(plugin.getKey()).stream()
                        .map(node -> NodeState.of(
                                node.info(),
                                plugin.getValue().report(),
                                pod -> false,
                                allocations.apply(plugin.getKey()),
                                List.of(),
                                List.of())))
                .toList();
    }

    List<VendorNode> withOtherPlugins() {
        return nodes.values().stream()
                .filter(node -> !node.resources().isEmpty())
                .toList();
    }

    /** One node for each kind of hardware. */
    List<String> oneOfEachKind() {
        Set<String> seen = new HashSet<>();
        return reports.values().stream()
                .filter(report -> nodes.get(report.npuNode.getName()).isPresent() && seen.add(report.hardware))
                .map(report -> report.npuNode.getName())
                .toList();
    }

    /** Empty if the node lacks a Node or a usable NpuNode. Most nodes are unchanged at most calls. */
    Optional<NodeDevices> devices(String name, Set<AllocatedDevice> allocations, ClusterFeatures features) {
        return reports.get(name)
                .flatMap(report -> skipped.attempt(
                        report::npuNode,
                        () -> nodes.get(name).map(node -> {
                            NodeState state = NodeState.of(
                                    node.info(),
                                    report.status,
                                    pod -> plugins.get(namespace + "/" + pod)
                                            .filter(PluginPod::ready)
                                            .isPresent(),
                                    allocations,
                                    taintRules.asMap().values(),
                                    reservations());
                            NodeDevices known = devices.get(name);
                            Settings current = settings.get();
                            if (known == null
                                    || !known.state().equals(state)
                                    || known.layout().evicts()
                                            != current.health().evict()
                                    || !known.layout().features().equals(features)) {
                                known = NodeDevices.of(state, current, features);
                                devices.put(name, known);
                            }
                            return known;
                        })));
    }

    private Report report(HasMetadata npuNode, NodeReport status) {
        List<?> chips = status.chips().stream()
                .map(chip -> Arrays.asList(
                        chip.index(),
                        chip.model(),
                        chip.aiCores(),
                        chip.memory(),
                        chip.card(),
                        chip.linkGroup(),
                        chip.numaNode(),
                        chip.pcieRoot(),
                        chip.superPod() != null,
                        chip.templatesFrom(),
                        settings.get().coresOnOffer(npuNode.getMetadata().getName(), chip.index()),
                        settings.get().fixed(npuNode.getMetadata().getName(), chip.index())))
                .toList();
        return new Report(
                EventSpec.reference(npuNode), status, Digest.of((status.driverVersion() + chips).getBytes(UTF_8)));
    }
}
