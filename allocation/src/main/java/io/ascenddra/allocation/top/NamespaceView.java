package io.ascenddra.allocation.top;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.usage.ChipLoad;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.api.usage.Use;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A node as one tenant may see it. Other namespaces' figures are removed first, so that no sum includes them. */
public record NamespaceView(String namespace) {
    /** Empty if the namespace has no claim there. */
    public Optional<NodeRow> row(NodeDevices node, NodeUse use, List<ChipReservation> reservations) {
        List<DeviceUsage> own = use.tenants().stream()
                .filter(device -> device.namespace().equals(namespace))
                .toList();
        return NodeRow.of(
                        node.state(),
                        node::layout,
                        new NodeUse(
                                use.chips().stream()
                                        .map(load -> ownPart(load, own))
                                        .toList(),
                                own,
                                use.coresOnOffer()),
                        reservations.stream()
                                .filter(one -> one.pod().namespace().equals(namespace))
                                .toList())
                .usedBy(namespace)
                // The plugin's message can quote its log, which names any namespace's claims.
                .map(row -> new NodeRow(
                        row.name(),
                        row.model(),
                        row.cores(),
                        row.memory(),
                        node.state().serving() ? null : "the node's plugin is not serving",
                        row.chips().stream().map(NodeRow.ChipRow::withoutSpare).toList()));
    }

    /** A chip's temperature and power would show its other tenants' load. */
    private static ChipLoad ownPart(ChipLoad load, List<DeviceUsage> own) {
        List<DeviceUsage> here = own.stream()
                .filter(device -> device.chip() == load.chip().index())
                .toList();
        if (here.stream().anyMatch(device -> device.device().equals(new DeviceName.Card(device.chip()).toString()))) {
            return load;
        }
        Use sum = new Use(
                here.stream()
                        .flatMap(device -> Stream.ofNullable(device.use().cores()))
                        .reduce(Double::sum)
                        .orElse(null),
                here.stream()
                        .flatMap(device -> Stream.ofNullable(device.use().memory()))
                        .reduce(Long::sum)
                        .orElse(null));
        return new ChipLoad(load.chip(), sum, null, null, null, null);
    }
}
