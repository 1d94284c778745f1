package io.ascenddra.controller.events;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.daemon.EventSpec;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Tells each pod that wants less than a card what the API server does not: that its sizes may have been dropped. */
public final class FixedLayoutEvents {
    private static final String CAUSE =
            "This cluster has DRAConsumableCapacity or DRAPartitionableDevices off, so NPUs "
                    + "have the fixed layout, and capacity.requests is dropped or only filters. ";

    private FixedLayoutEvents() {}

    public static Set<EventSpec> of(ClusterSnapshot snapshot, Collection<NodeDevices> sites) {
        Stream<EventSpec> waiting = snapshot.waiting().stream()
                .filter(pod -> pod.unschedulable() && !pod.wants().contains(DeviceType.CARD))
                .map(pod -> notice(
                        pod.ref(), "Shares and vNPUs exist only on the chips in the driver's settings.fixedChips."));
        Stream<EventSpec> placed = sites.stream()
                .flatMap(site ->
                        site.node().allocations().stream().flatMap(allocation -> placed(allocation, site).stream()));
        return Stream.concat(waiting, placed).collect(toSet());
    }

    private static Optional<EventSpec> placed(AllocatedDevice allocation, NodeDevices site) {
        PodRef pod = allocation.pods().stream().findFirst().orElse(null);
        if (pod == null || allocation.device() instanceof DeviceName.Card) {
            return Optional.empty();
        }
        String size = site.layout()
                .chip(allocation.device().chip())
                .flatMap(ChipLayout::fixedQuota)
                .map(quota -> ", with " + quota.cores() + " cores and " + quota.memory())
                .orElse("");
        return Optional.of(notice(
                pod,
                "The pod got %s%s. Choose a size with a CEL selector on device.capacity."
                        .formatted(allocation.device(), size)));
    }

    private static EventSpec notice(PodRef pod, String text) {
        return EventSpec.warning(EventSpec.pod(pod.namespace(), pod.name(), pod.uid()), "FixedNpuLayout", CAUSE + text);
    }
}
