package io.ascenddra.controller.cache;

import io.ascenddra.allocation.device.CatalogDevices;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.match.KnownDevices;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.translation.request.ClusterHardware;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The nodes, classes and claims, which every replica needs to answer the API server and the schedulers. */
public final class ClusterCache {
    private final Supplier<ClusterFeatures> features;
    private final NodeCache nodes;
    private final ClaimCache claims;
    private final PodCache pods;
    private final ObjectCache<NpuClass> classes = new ObjectCache<>();
    private final SchedulerCache schedulers;
    private final RequestResolver resolver;
    private final List<NodeDevice> catalogDevices;

    /** Returns after the first lists. {@code namespace} is the driver's. */
    public ClusterCache(
            KubernetesClient client,
            String namespace,
            Supplier<Settings> settings,
            Supplier<ClusterFeatures> features,
            SkippedObjects skipped) {
        this.features = features;
        catalogDevices = CatalogDevices.of(settings.get().catalog());
        nodes = new NodeCache(client, namespace, settings, skipped);
        claims = new ClaimCache(client, skipped);
        pods = new PodCache(client, skipped);
        classes.watch(
                client.resources(DeviceClass.class), deviceClass -> Optional.of(NpuClass.of(deviceClass)), skipped);
        resolver = new RequestResolver(new DeviceMatcher(), classes.asMap());
        schedulers = new SchedulerCache(client, resolver, skipped, InstantSource.system());
    }

    public void onChange(Runnable listener) {
        nodes.onChange(listener);
        classes.onChange(listener);
        schedulers.onChange(listener);
        claims.addListener((before, after) -> listener.run());
    }

    public ClusterFeatures features() {
        ClusterFeatures installed = features.get();
        return installed.otherScheduler() != null
                ? installed
                : schedulers.otherScheduler().map(installed::withOtherScheduler).orElse(installed);
    }

    /** Whether {@code steering: auto} is off for as long as no pod names another scheduler. */
    public boolean steeringDependsOnPods() {
        return features.get().dynamic() && features.get().whySteeringIsNeeded().isEmpty();
    }

    List<PodRef> gatedPods() {
        return schedulers.gatedPods();
    }

    public List<ChipReservation> reservations() {
        return nodes.reservations();
    }

    public RequestResolver resolver() {
        return resolver;
    }

    public PodCache pods() {
        return pods;
    }

    public ClaimCache claims() {
        return claims;
    }

    public Optional<NodeDevices> node(String name) {
        return nodes.devices(name, claims.allocationsOn(name), features());
    }

    /** The nodes that have an NpuNode, read as the stream is used. */
    public Stream<NodeState> nodeStates() {
        return nodes.names().stream().flatMap(name -> node(name).stream()).map(NodeDevices::state);
    }

    /** Every Node, with or without an NpuNode. */
    public Stream<NodeInfo> allNodes() {
        return nodes.all();
    }

    public Optional<NodeReport> report(String node) {
        return nodes.report(node);
    }

    /** In the order of their names. */
    public List<NodeDevices> nodes() {
        return nodes.names().stream()
                .sorted()
                .flatMap(name -> node(name).stream())
                .toList();
    }

    public List<NodeState> stoppedNodes() {
        return nodes.stopped(claims::allocationsOn);
    }

    public List<VendorNode> nodesWithOtherPlugins() {
        return nodes.withOtherPlugins();
    }

    public KnownDevices knownDevices() {
        return KnownDevices.of(nodeKinds(), catalogDevices);
    }

    public ClusterHardware hardware() {
        return ClusterHardware.of(
                features().dynamic(),
                nodeKinds().stream().map(node -> node.state().report().chips()));
    }

    /** One of each group of nodes whose devices differ only in their UUIDs, bus addresses and places in a super-pod. */
    private List<NodeDevices> nodeKinds() {
        return nodes.oneOfEachKind().stream()
                .flatMap(name -> node(name).stream())
                .toList();
    }

    /** Every node, with these allocations. */
    List<NodeDevices> nodes(Map<String, Set<AllocatedDevice>> allocations, ClusterFeatures current) {
        return nodes.names().stream()
                .flatMap(name -> nodes.devices(name, allocations.getOrDefault(name, Set.of()), current).stream())
                .toList();
    }
}
