package io.ascenddra.controller.offers;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.Quota;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.fit.Booking;
import io.ascenddra.api.fit.Bookings;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.layout.ChipLayout;
import io.ascenddra.controller.layout.Layout;
import io.ascenddra.controller.snapshot.Abilities;
import io.ascenddra.controller.snapshot.Allocation;
import io.ascenddra.controller.snapshot.NodeState;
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
public record Site(NodeState node, Layout layout, boolean steered, Bookings held, Bookings counted) {
    private static final String CLAIM = "a claim";

    public static Site of(NodeState node, Settings settings, Abilities abilities) {
        Layout layout = Layout.of(node, settings, abilities);
        List<Booking> held = inPlace(node.report());
        unprepared(node).forEach(allocation -> held.add(booking(allocation, layout)));
        List<Booking> counted = node.allocations().stream()
                .filter(allocation -> layout.lists(allocation.pool(), allocation.device()))
                .map(allocation -> booking(allocation, layout))
                .toList();
        return new Site(
                node,
                layout,
                settings.steering(),
                new Bookings(settings.catalog(), node.report().chips(), held),
                new Bookings(settings.catalog(), node.report().chips(), counted));
    }

    /** What the plugin holds: the vNPUs that exist, and all that is prepared. */
    public Bookings inPlace() {
        return new Bookings(held.catalog(), held.chips(), inPlace(node.report()));
    }

    private static List<Booking> inPlace(NodeReport report) {
        List<Booking> held = new ArrayList<>();
        report.vnpus()
                .forEach(vnpu -> held.add(new Booking.Partition(
                        vnpu.chip(), vnpu.foreign() ? "a foreign vNPU" : CLAIM, vnpu.template(), vnpu.group())));
        for (PreparedDevice prepared : report.prepared()) {
            Quota quota = new Quota(
                    requireNonNullElse(prepared.cores(), 0), requireNonNullElse(prepared.memory(), Bytes.ZERO));
            DeviceName.parse(prepared.device())
                    .filter(device -> report.vnpus().stream().noneMatch(vnpu -> isBehind(vnpu, prepared)))
                    .ifPresent(device -> held.add(booking(device, quota)));
        }
        return held;
    }

    /** The allocations that the plugin has yet to prepare. */
    public List<Allocation> unprepared() {
        return unprepared(node);
    }

    private static List<Allocation> unprepared(NodeState node) {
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

    public Booking booking(Allocation allocation) {
        return booking(allocation, layout);
    }

    private static Booking booking(Allocation allocation, Layout layout) {
        return booking(allocation.device(), quota(allocation, layout));
    }

    static Booking booking(DeviceName device, Quota quota) {
        if (device instanceof DeviceName.Partition partition) {
            return new Booking.Partition(device.chip(), CLAIM, partition.template(), null);
        }
        return device instanceof DeviceName.Card
                ? new Booking.Whole(device.chip(), CLAIM)
                : new Booking.Share(device.chip(), CLAIM, quota);
    }

    private static Quota quota(Allocation allocation, Layout layout) {
        return layout.chip(allocation.device().chip())
                .filter(chip -> allocation.device() instanceof DeviceName.FixedShare)
                .flatMap(ChipLayout::fixedQuota)
                .orElseGet(() -> Quota.of(allocation.consumed()));
    }

    private static boolean isBehind(Vnpu vnpu, PreparedDevice prepared) {
        return !vnpu.foreign() && Objects.equals(prepared.vnpuId(), vnpu.id());
    }

    private static boolean isFor(PreparedDevice prepared, Allocation allocation) {
        return prepared.claimUid().equals(allocation.claimUid())
                && prepared.device().equals(allocation.device().toString());
    }
}
