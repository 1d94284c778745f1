package io.ascenddra.controller.events;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.daemon.EventSpec;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Warns each pod that requests less than a card that the API server may have dropped its capacity requests. */
final class FixedLayoutEvents {
    private static final String CAUSE =
            "This cluster has DRAConsumableCapacity or DRAPartitionableDevices off, so NPUs "
                    + "have the fixed layout, and capacity.requests is dropped or only filters. ";

    private FixedLayoutEvents() {}

    static Set<EventSpec> of(ClusterSnapshot snapshot) {
        Stream<EventSpec> pending = snapshot.pending().stream()
                .filter(pod -> pod.pod().unschedulable()
                        && !pod.types().contains(DeviceType.CARD)
                        && !pod.demand().mayBorrow())
                .map(pod -> event(
                        pod.ref(), "Shares and vNPUs exist only on the chips in the driver's settings.fixedChips."));
        Stream<EventSpec> placed = snapshot.nodes().stream()
                .flatMap(node ->
                        node.state().allocations().stream().flatMap(allocation -> placed(allocation, node).stream()));
        return Stream.concat(pending, placed).collect(toSet());
    }

    private static Optional<EventSpec> placed(AllocatedDevice allocation, NodeDevices node) {
        PodRef pod = allocation.pods().stream().findFirst().orElse(null);
        if (pod == null || allocation.device() instanceof DeviceName.Card) {
            return Optional.empty();
        }
        String size = node.layout()
                .chip(allocation.device().chip())
                .flatMap(ChipLayout::fixedSize)
                .map(fixed -> ", with " + fixed.cores() + " cores and " + fixed.memory())
                .orElse("");
        return Optional.of(event(
                pod,
                "The pod got %s%s. Choose a size with a CEL selector on device.capacity."
                        .formatted(allocation.device(), size)));
    }

    private static EventSpec event(PodRef pod, String text) {
        return EventSpec.warning(SnapshotBuilder.reference(pod), "FixedNpuLayout", CAUSE + text);
    }
}
