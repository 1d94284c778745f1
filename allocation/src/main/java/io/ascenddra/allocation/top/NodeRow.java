package io.ascenddra.allocation.top;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.NodeLayout;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.device.Withheld;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.usage.ChipLoad;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.api.usage.Use;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A node as {@code top} shows it, which is also its JSON. Cores are in percent of a chip, and memory is in bytes.
 *
 * @param problem why some or all of the node's chips are not allocatable
 */
public record NodeRow(
        String name,
        String model,
        Level cores,
        Level memory,
        @Nullable String problem,
        List<ChipRow> chips) {
    /**
     * One chip.
     *
     * @param coresOnOffer to its shares; null if it has none, or its plugin did not answer
     * @param spare null if it neither offers nor has lent anything, and in a tenant's view
     */
    public record ChipRow(
            int index,
            Level cores,
            Level memory,
            @Nullable Integer coresOnOffer,
            @Nullable Spare spare,
            @Nullable Integer celsius,
            @Nullable Double watts,
            @Nullable String fault,
            @Nullable String withheld,
            @Nullable String cannotShare,
            @Nullable String brokenLink,
            List<String> reservedFor,
            List<DeviceRow> tenants) {

        /** A chip's offer would show how much its other tenants use. */
        ChipRow withoutSpare() {
            return showing(null, tenants);
        }

        ChipRow onlyFor(String namespace) {
            return showing(
                    spare,
                    tenants.stream()
                            .filter(device -> device.namespace.equals(namespace))
                            .toList());
        }

        private ChipRow showing(@Nullable Spare offer, List<DeviceRow> devices) {
            return new ChipRow(
                    index,
                    cores,
                    memory,
                    coresOnOffer,
                    offer,
                    celsius,
                    watts,
                    fault,
                    withheld,
                    cannotShare,
                    brokenLink,
                    reservedFor,
                    devices);
        }
    }

    /** {@code offered} includes {@code lent}, and can fall below it. */
    public record Spare(long lent, long offered) {}

    /**
     * One device of a claim.
     *
     * @param kind {@code card}, a vNPU's template, a share's policy or {@code spare}
     * @param borrowed the memory of a borrower, which has bought nothing
     */
    public record DeviceRow(
            String namespace,
            String pod,
            List<String> containers,
            String claim,
            String kind,
            Level cores,
            Level memory,
            @Nullable Long borrowed,
            DeviceUsage.@Nullable Tally tally) {}

    /** The layout is needed only for a DeviceTaintRule that names a pool. */
    public static NodeRow of(
            NodeState state, Supplier<NodeLayout> layout, NodeUse use, List<ChipReservation> reservations) {
        String name = state.name();
        NodeReport report = state.report();
        List<ChipReservation> here =
                reservations.stream().filter(one -> one.node().equals(name)).toList();
        List<ChipRow> chips = report.chips().stream()
                .map(chip -> chip(chip, withheld(chip, state, layout).orElse(null), report, use, here))
                .toList();
        return new NodeRow(
                name,
                report.summary().model(),
                Level.sum(chips.stream().map(ChipRow::cores).toList()),
                Level.sum(chips.stream().map(ChipRow::memory).toList()),
                report.message(),
                chips);
    }

    /** This row with only the chips on which the namespace has a claim. Empty if there are none. */
    public Optional<NodeRow> usedBy(String namespace) {
        List<ChipRow> used = chips.stream()
                .map(chip -> chip.onlyFor(namespace))
                .filter(chip -> !chip.tenants.isEmpty())
                .toList();
        return used.isEmpty() ? Optional.empty() : Optional.of(new NodeRow(name, model, cores, memory, problem, used));
    }

    private static ChipRow chip(
            Chip chip, @Nullable String withheld, NodeReport report, NodeUse node, List<ChipReservation> reservations) {
        List<DeviceRow> devices = node.tenants().stream()
                .filter(device -> device.chip() == chip.index())
                .map(device -> deviceRow(device, chip))
                .toList();
        ChipLoad load = node.chips().stream()
                .filter(found -> found.chip().index() == chip.index())
                .findFirst()
                .orElse(new ChipLoad(chip, Use.UNKNOWN, null, null, null, null));
        String share = new DeviceName.Share(chip.index()).toString();
        boolean hasShares =
                node.tenants().stream().anyMatch(device -> device.device().equals(share));
        long lent = node.lentBy(chip.index());
        long offered = report.offerOf(chip.index())
                .map(offer -> offer.memory().count())
                .orElse(0L);
        return new ChipRow(
                chip.index(),
                new Level(
                        load.use().cores(),
                        devices.stream()
                                .mapToLong(device -> device.cores.bought())
                                .sum(),
                        100),
                memory(
                        load.use(),
                        devices.stream()
                                .mapToLong(device -> device.memory.bought())
                                .sum(),
                        chip),
                hasShares ? node.coresOnOffer().get(chip.index()) : null,
                lent + offered == 0 ? null : new Spare(lent, offered),
                load.celsius(),
                load.watts(),
                chip.fault(),
                withheld,
                chip.cannotShare(),
                chip.brokenLink(),
                reservations.stream()
                        .filter(one -> one.chips().contains(chip.index()))
                        .map(one -> one.pod().toString())
                        .toList(),
                devices);
    }

    private static Optional<String> withheld(Chip chip, NodeState node, Supplier<NodeLayout> layout) {
        DeviceName card = new DeviceName.Card(chip.index());
        return DeviceAvailability.outOfService(node, chip)
                .map(Withheld::message)
                .or(() -> node.taintRules().stream()
                        .filter(rule -> rule.device() == null
                                ? rule.pool() == null || layout.get().lists(rule.pool(), card)
                                : rule.device().equals(card))
                        .findFirst()
                        .map(rule -> "tainted by DeviceTaintRule " + rule.name()));
    }

    private static DeviceRow deviceRow(DeviceUsage device, Chip chip) {
        ReservedResources requested = device.purchase();
        String kind = DeviceName.parse(device.device()).orElse(null) instanceof DeviceName.Partition partition
                ? partition.template()
                : requested.policy();
        if (device.borrows()) {
            kind = DeviceType.SPARE.toString();
        }
        return new DeviceRow(
                device.namespace(),
                device.pod(),
                requested.containers(),
                device.claim(),
                kind.isEmpty() ? "card" : kind,
                new Level(device.use().cores(), device.borrows() ? 0 : requested.cores(), 100),
                memory(device.use(), device.borrows() ? 0 : requested.memory().count(), chip),
                device.borrows() ? requested.memory().count() : null,
                device.tally());
    }

    private static Level memory(Use use, long requested, Chip chip) {
        return new Level(
                use.memory() == null ? null : use.memory().doubleValue(),
                requested,
                chip.memory().count());
    }
}
