package io.ascenddra.allocation.match;

import io.ascenddra.allocation.device.CatalogDevices;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.allocation.selector.Match;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * Every kind of device that a request could ever get: those of the cluster, and those of the catalogue.
 *
 * @param mostChips of any node; empty if no node has a chip
 */
public record KnownDevices(List<NodeDevice> cluster, List<NodeDevice> catalog, OptionalInt mostChips) {
    public record Result(NodeDevice device, boolean inCluster, Match match) {}

    /** {@code nodeKinds} has one node for each kind of hardware, and {@code catalog} comes from {@link CatalogDevices}. */
    public static KnownDevices of(List<NodeDevices> nodeKinds, List<NodeDevice> catalog) {
        List<NodeDevice> cluster = nodeKinds.stream()
                .map(NodeDevices::layout)
                .flatMap(layout -> layout.chips().stream()
                        .flatMap(chip -> Alternative.ALL_TYPES.stream().flatMap(type -> layout.devices(chip, type))))
                .filter(NodeDevice::isFirstOfItsSize)
                .toList();
        return new KnownDevices(
                cluster,
                catalog,
                nodeKinds.stream()
                        .mapToInt(node -> node.layout().chips().size())
                        .filter(chips -> chips > 0)
                        .max());
    }

    public Stream<NodeDevice> all() {
        return Stream.concat(cluster.stream(), catalog.stream());
    }

    /** The devices that the alternative may get. Its class must be resolved. */
    public List<Result> match(Alternative wanted, DeviceMatcher matcher, CostBudget budget) {
        return Stream.concat(
                        match(wanted, cluster, DeviceKnowledge.NODE_KIND, matcher, budget),
                        match(wanted, catalog, DeviceKnowledge.CATALOG, matcher, budget))
                .toList();
    }

    private static Stream<Result> match(
            Alternative wanted,
            List<NodeDevice> devices,
            DeviceKnowledge knowledge,
            DeviceMatcher matcher,
            CostBudget budget) {
        return devices.stream()
                .filter(device -> wanted.types().contains(device.type()))
                .map(device ->
                        new Result(device, knowledge.isOfRealChip(), matcher.match(wanted, device, knowledge, budget)))
                .filter(result -> result.match.isPossible());
    }
}
