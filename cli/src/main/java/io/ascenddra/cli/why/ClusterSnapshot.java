package io.ascenddra.cli.why;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.cli.cluster.Cluster;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Every node's NPUs and what is taken of them, and the classes by their selectors. */
record ClusterSnapshot(List<Room> rooms, Map<String, List<String>> classes) {
    static ClusterSnapshot read(Cluster cluster) {
        Catalog catalog = cluster.settings().catalog();
        Map<String, Node> nodes = cluster.list(Node.class).stream()
                .collect(toMap(node -> node.getMetadata().getName(), node -> node));
        Map<String, List<ResourceSlice>> slices = cluster.slices().stream()
                .collect(groupingBy(slice -> slice.getSpec().getNodeName()));
        Map<String, List<DeviceRequestAllocationResult>> taken =
                cluster.list(ResourceClaim.class, "--all-namespaces").stream()
                        .flatMap(claim -> Claims.results(claim).stream())
                        .filter(result -> !Claims.isAdminAccess(result))
                        .collect(groupingBy(DeviceRequestAllocationResult::getPool));
        List<Room> rooms = new ArrayList<>();
        for (NpuNode npus : cluster.npuNodes()) {
            Node node = nodes.get(npus.getMetadata().getName());
            if (node != null && !npus.getStatus().chips().isEmpty()) {
                List<ResourceSlice> own = slices.getOrDefault(node.getMetadata().getName(), List.of());
                Room room = Room.of(
                        node,
                        new NodeAllocations(catalog, npus.getStatus().chips(), List.of()),
                        own.stream()
                                .flatMap(slice -> slice.getSpec().getDevices().stream())
                                .toList());
                rooms.add(room.less(own.stream()
                        .map(slice -> slice.getSpec().getPool().getName())
                        .distinct()
                        .flatMap(pool -> taken.getOrDefault(pool, List.of()).stream())
                        .toList()));
            }
        }
        return new ClusterSnapshot(
                rooms,
                cluster.list(DeviceClass.class).stream()
                        .collect(toMap(
                                type -> type.getMetadata().getName(),
                                type -> SelectorEvaluator.expressions(
                                        type.getSpec().getSelectors()))));
    }
}
