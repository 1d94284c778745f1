package io.ascenddra.controller.events;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.layout.ChipLayout;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.snapshot.Allocation;
import io.ascenddra.controller.snapshot.PodRef;
import io.ascenddra.controller.snapshot.Snapshot;
import io.ascenddra.service.Notice;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Tells each pod that wants less than a card what the API server does not: that its sizes may have been dropped. */
public final class FixedLayoutNotices {
    private static final String CAUSE =
            "This cluster has DRAConsumableCapacity or DRAPartitionableDevices off, so NPUs "
                    + "have the fixed layout, and capacity.requests is dropped or only filters. ";

    private FixedLayoutNotices() {}

    public static Set<Notice> of(Snapshot snapshot, Collection<Site> sites) {
        Stream<Notice> waiting = snapshot.waiting().stream()
                .filter(pod -> pod.unschedulable() && !pod.wants().contains(DeviceType.CARD))
                .map(pod -> notice(
                        pod.ref(), "Shares and vNPUs exist only on the chips in the driver's settings.fixedChips."));
        Stream<Notice> placed = sites.stream()
                .flatMap(site ->
                        site.node().allocations().stream().flatMap(allocation -> placed(allocation, site).stream()));
        return Stream.concat(waiting, placed).collect(toSet());
    }

    private static Optional<Notice> placed(Allocation allocation, Site site) {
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

    private static Notice notice(PodRef pod, String text) {
        return Notice.warning(pod.reference(), "FixedNpuLayout", CAUSE + text);
    }
}
