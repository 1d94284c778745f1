package io.ascenddra.allocation.device;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.api.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A node with its devices, and what is held on it.
 *
 * @param steered whether its share devices are offered only on need
 * @param held everything: allocations, vNPUs that exist, and what the plugin still holds for claims that are gone
 * @param counted the part of that which the scheduler knows of
 */
public record NodeDevices(
        NodeState node, NodeLayout layout, boolean steered, NodeAllocations held, NodeAllocations counted) {
    private static final String CLAIM = "a claim";

    public static NodeDevices of(NodeState node, Settings settings, ClusterFeatures abilities) {
        NodeLayout layout = NodeLayout.of(node, settings, abilities);
        List<ChipAllocation> held = inPlace(node.report());
        unprepared(node).forEach(allocation -> held.add(booking(allocation, layout)));
        List<ChipAllocation> counted = node.allocations().stream()
                .filter(allocation -> layout.lists(allocation.pool(), allocation.device()))
                .map(allocation -> booking(allocation, layout))
                .toList();
        return new NodeDevices(
                node,
                layout,
                settings.steering(),
                new NodeAllocations(settings.catalog(), node.report().chips(), held),
                new NodeAllocations(settings.catalog(), node.report().chips(), counted));
    }

    /** What the plugin holds: the vNPUs that exist, and all that is prepared. */
    public NodeAllocations inPlace() {
        return new NodeAllocations(held.catalog(), held.chips(), inPlace(node.report()));
    }

    private static List<ChipAllocation> inPlace(NodeReport report) {
        List<ChipAllocation> held = new ArrayList<>();
        report.vnpus()
                .forEach(vnpu -> held.add(new ChipAllocation.Partition(
                        vnpu.chip(), vnpu.foreign() ? "a foreign vNPU" : CLAIM, vnpu.template(), vnpu.group())));
        for (PreparedDevice prepared : report.prepared()) {
            ShareSize quota = new ShareSize(
                    requireNonNullElse(prepared.cores(), 0), requireNonNullElse(prepared.memory(), Bytes.ZERO));
            DeviceName.parse(prepared.device())
                    .filter(device -> report.vnpus().stream().noneMatch(vnpu -> isBehind(vnpu, prepared)))
                    .ifPresent(device -> held.add(booking(device, quota)));
        }
        return held;
    }

    /** The allocations that the plugin has yet to prepare. */
    public List<AllocatedDevice> unprepared() {
        return unprepared(node);
    }

    private static List<AllocatedDevice> unprepared(NodeState node) {
        return node.allocations().stream()
                .filter(allocation ->
                        node.report().prepared().stream().noneMatch(prepared -> isFor(prepared, allocation)))
                .toList();
    }

    public String name() {
        return node.name();
    }

    /** The chips that steering opens and closes. */
    public List<ChipLayout> gatedChips() {
        return steered
                ? layout.chips().stream().filter(ChipLayout::hasShareDevice).toList()
                : List.of();
    }

    public ChipAllocation booking(AllocatedDevice allocation) {
        return booking(allocation, layout);
    }

    private static ChipAllocation booking(AllocatedDevice allocation, NodeLayout layout) {
        return booking(allocation.device(), quota(allocation, layout));
    }

    static ChipAllocation booking(DeviceName device, ShareSize quota) {
        if (device instanceof DeviceName.Partition partition) {
            return new ChipAllocation.Partition(device.chip(), CLAIM, partition.template(), null);
        }
        return device instanceof DeviceName.Card
                ? new ChipAllocation.Whole(device.chip(), CLAIM)
                : new ChipAllocation.Share(device.chip(), CLAIM, quota);
    }

    private static ShareSize quota(AllocatedDevice allocation, NodeLayout layout) {
        return layout.chip(allocation.device().chip())
                .filter(chip -> allocation.device() instanceof DeviceName.FixedShare)
                .flatMap(ChipLayout::fixedQuota)
                .orElseGet(() -> ShareSize.of(allocation.consumed()));
    }

    private static boolean isBehind(Vnpu vnpu, PreparedDevice prepared) {
        return !vnpu.foreign() && Objects.equals(prepared.vnpuId(), vnpu.id());
    }

    private static boolean isFor(PreparedDevice prepared, AllocatedDevice allocation) {
        return prepared.claimUid().equals(allocation.claimUid())
                && prepared.device().equals(allocation.device().toString());
    }
}
