package io.ascenddra.controller.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.api.Digest;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.Informers;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The chips, the classes and the claims, as every replica needs them to answer the API server and the schedulers. */
public final class ClusterCache {
    private static final String BY_NODE = "node";

    /** With these a chip lists every device that it could have. Nothing is published from here. */
    private static final ClusterFeatures EVERYTHING = new ClusterFeatures(true, true, false);

    private final Settings settings;
    private final Map<String, Known> sites = new ConcurrentHashMap<>();
    private final Map<String, Kind> kinds = new ConcurrentHashMap<>();
    private final List<Informers.Listener<ResourceClaim>> listeners = new CopyOnWriteArrayList<>();
    final SharedIndexInformer<NpuNode> npuNodes;
    final SharedIndexInformer<DeviceClass> classes;
    final SharedIndexInformer<ResourceClaim> claims;

    /** {@code versions} are those of the objects that the site was made from. */
    private record Known(Set<String> versions, NodeDevices site) {}

    private record Kind(String version, String digest) {}

    /** Returns once every watch has its first list. */
    public ClusterCache(KubernetesClient client, Settings settings, Runnable onChange) {
        this.settings = settings;
        npuNodes = Informers.start(client.resources(NpuNode.class), (node, gone) -> {
            sites.remove(node.getMetadata().getName());
            kinds.remove(node.getMetadata().getName());
            onChange.run();
        });
        classes = Informers.start(client.resources(DeviceClass.class), (type, gone) -> onChange.run());
        claims = Informers.start(client.resources(ResourceClaim.class).inAnyNamespace(), (claim, gone) -> {
            onChange.run();
            listeners.forEach(listener -> listener.changed(claim, gone));
        });
        claims.addIndexers(Map.of(BY_NODE, claim -> Claims.node(claim).stream().toList()));
    }

    public void onClaim(Informers.Listener<ResourceClaim> listener) {
        listeners.add(listener);
    }

    public @Nullable DeviceClass deviceClass(String name) {
        return classes.getStore().getByKey(name);
    }

    public Optional<ResourceClaim> claim(String namespace, String name) {
        return Optional.ofNullable(claims.getStore().getByKey(Cache.namespaceKeyFunc(namespace, name)));
    }

    public Stream<List<Chip>> chipsOfEachKindOfNode() {
        return oneOfEachKind().map(node -> node.getStatus().chips());
    }

    /** Its chips and what is held on them, but not its labels or taints. */
    public Optional<NodeDevices> site(String node) {
        NpuNode npuNode = npuNodes.getStore().getByKey(node);
        if (npuNode == null) {
            return Optional.empty();
        }
        List<ResourceClaim> held = claims.getIndexer().byIndex(BY_NODE, node);
        Set<String> versions = Stream.concat(Stream.of(npuNode), held.stream())
                .map(object -> object.getMetadata().getResourceVersion())
                .collect(toSet());
        Known known = sites.get(node);
        if (known == null || !known.versions().equals(versions)) {
            Set<AllocatedDevice> allocations = held.stream()
                    .flatMap(claim -> AllocatedDevice.of(claim).stream())
                    .collect(toSet());
            NodeState state = new NodeState(node, "", Map.of(), List.of(), true, npuNode.getStatus(), allocations);
            known = new Known(versions, NodeDevices.of(state, settings, EVERYTHING));
            sites.put(node, known);
        }
        return Optional.of(known.site());
    }

    /** One of each group of nodes whose devices differ only in their serial numbers and bus addresses. */
    public List<NodeDevices> kindsOfNode() {
        return oneOfEachKind()
                .flatMap(node -> site(node.getMetadata().getName()).stream())
                .toList();
    }

    /** Every admission of a claim asks, so a node is described only when it changes. */
    private Stream<NpuNode> oneOfEachKind() {
        Set<String> seen = new HashSet<>();
        return npuNodes.getStore().list().stream().filter(node -> {
            String version = node.getMetadata().getResourceVersion();
            return seen.add(requireNonNull(kinds.compute(
                            node.getMetadata().getName(),
                            (name, known) -> known != null && known.version().equals(version)
                                    ? known
                                    : new Kind(version, kindOf(name, node))))
                    .digest());
        });
    }

    private String kindOf(String name, NpuNode node) {
        List<?> chips = node.getStatus().chips().stream()
                .map(chip -> Arrays.asList(
                        chip.index(),
                        chip.model(),
                        chip.aiCores(),
                        chip.memory(),
                        chip.card(),
                        chip.linkGroup(),
                        chip.numaNode(),
                        chip.pcieRoot(),
                        settings.fixed(name, chip.index())))
                .toList();
        return Digest.of((node.getStatus().driverVersion() + chips).getBytes(UTF_8));
    }
}
