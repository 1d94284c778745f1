package io.ascenddra.allocation.device;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.api.settings.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A node with its devices, and what is allocated on it.
 *
 * @param steered whether its share devices are allocatable only on demand
 * @param held everything: allocations, vNPUs that exist, and what the plugin still holds for claims that are gone
 * @param counted the part of that which the scheduler knows of
 * @param taken the allocated devices that serve one claim only
 * @param spare the only part that knows of borrowers
 */
public record NodeDevices(
        NodeState state,
        NodeLayout layout,
        boolean steered,
        NodeAllocations held,
        NodeAllocations counted,
        Set<DeviceName> taken,
        SpareCapacity spare) {
    /** The order in which the slices list the types. The scheduler evaluates each device before the one that it takes, and vNPUs are the most. */
    public static final List<DeviceType> TYPE_ORDER =
            List.of(DeviceType.CARD, DeviceType.SHARE, DeviceType.PARTITION, DeviceType.SPARE);

    private static final String CLAIM = "a claim";

    public static NodeDevices of(NodeState node, Settings settings, ClusterFeatures features) {
        return of(node, NodeLayout.of(node, settings, features), features.steers(settings), settings.catalog());
    }

    private static NodeDevices of(NodeState node, NodeLayout layout, boolean steered, Catalog catalog) {
        List<ChipAllocation> unprepared = unprepared(node).stream()
                .filter(not(AllocatedDevice::isSpare))
                .map(allocated -> chipAllocation(allocated, layout))
                .toList();
        NodeAllocations held = new NodeAllocations(
                catalog,
                node.report().chips(),
                Stream.concat(prepared(node).stream(), unprepared.stream()).toList(),
                layout.chips().stream()
                        .filter(chip -> chip.shareCores() != Capacity.CORES_PER_CHIP)
                        .collect(Collectors.toUnmodifiableMap(ChipLayout::index, ChipLayout::shareCores)));
        List<AllocatedDevice> listed = node.allocations().stream()
                .filter(allocated -> !allocated.isSpare() && layout.lists(allocated.pool(), allocated.device()))
                .toList();
        List<ChipAllocation.Loan> loans = node.allocations().stream()
                .filter(AllocatedDevice::isSpare)
                .map(NodeDevices::loan)
                .toList();
        return new NodeDevices(
                node,
                layout,
                steered,
                held,
                held.holding(listed.stream()
                        .map(allocated -> chipAllocation(allocated, layout))
                        .toList()),
                listed.stream()
                        .map(AllocatedDevice::device)
                        .filter(device -> !(device instanceof DeviceName.Share))
                        .collect(Collectors.toUnmodifiableSet()),
                SpareCapacity.of(node.report(), layout, held, unprepared, loans));
    }

    public String name() {
        return state.name();
    }

    /** The node as it would be after one more allocation. */
    public NodeDevices with(NodeDevice device, Map<String, Long> capacity) {
        ChipAllocation allocation = device.allocationFor(capacity);
        if (allocation instanceof ChipAllocation.Loan loan) {
            return new NodeDevices(state, layout, steered, held, counted, taken, spare.with(loan));
        }
        Set<DeviceName> nowTaken = new HashSet<>(taken);
        if (!device.isDivisible()) {
            nowTaken.add(device.name());
        }
        return new NodeDevices(
                state, layout, steered, held.with(allocation), counted.with(allocation), nowTaken, spare);
    }

    /** The node as it would be once only these allocations are left. */
    public NodeDevices retaining(Predicate<AllocatedDevice> kept) {
        return of(state.retaining(kept), layout, steered, held.catalog());
    }

    /** These chips, and those that are on a card with one of them that splits as one. */
    public List<Integer> withTiedChips(List<Integer> chosen) {
        Stream<Chip> tied = held.chips().stream()
                .filter(chip -> chosen.contains(chip.index()))
                .flatMap(chip -> chip.tiedBy(Model.Trait.CARD_SPLITS_AS_ONE, held.chips(), held.catalog()).stream());
        return Stream.concat(chosen.stream(), tied.map(Chip::index))
                .distinct()
                .sorted()
                .toList();
    }

    public List<Chip> chipsWithBrokenLinks() {
        return state.report().chips().stream()
                .filter(chip -> chip.brokenLink() != null)
                .toList();
    }

    /** A reserved chip still lends, since a borrower gives way to the waiting pod. */
    public boolean isReserved(NodeDevice device) {
        return device.type() != DeviceType.SPARE && isReserved(device.chip());
    }

    public boolean isReserved(ChipLayout chip) {
        return state.reservedChips().contains(chip.index());
    }

    /** What is still to be had of a share or a spare device. */
    public ShareSize leftOf(NodeDevice device) {
        if (device.type() != DeviceType.SPARE) {
            return held.leftToShare(device.chip().chip());
        }
        SpareOffer left = spare.leftOn(device.name().chip());
        return new ShareSize(0, left.memory(), left.processes());
    }

    /** Whether the device is not taken, and its chip has room for that much of it. */
    public boolean hasRoomFor(NodeDevice device, Map<String, Long> capacity) {
        ChipAllocation wanted = device.allocationFor(capacity);
        return wanted instanceof ChipAllocation.Loan loan
                ? spare.hasRoomFor(loan)
                : !taken.contains(device.name()) && held.obstacleTo(wanted).isEmpty();
    }

    /**
     * In the order in which the pools and their slices list them; the scheduler takes the first that fits. Cards are listed from the
     * last chip down and other devices from chip 0 up, so that they compete for chips as late as possible. A share or a vNPU tries
     * the chips that have one already first. The largest card is first, since 1.34 checks any request against the
     * first device. Spare devices are listed by their offer, the largest first.
     */
    public List<NodeDevice> devices(DeviceType type) {
        if (type == DeviceType.SPARE) {
            return inPools(
                    type,
                    comparing(device -> spare.offerOf(device.name().chip()).memory(), Comparator.reverseOrder()));
        }
        Class<?> kind = type == DeviceType.SHARE ? ChipAllocation.Share.class : ChipAllocation.Partition.class;
        Set<Integer> inUse = held.held().stream()
                .filter(kind::isInstance)
                .map(ChipAllocation::chip)
                .collect(toSet());
        Comparator<NodeDevice> order = type == DeviceType.CARD
                ? comparing((NodeDevice card) -> card.chip().chip().memory())
                        .thenComparingInt(card -> card.chip().index())
                        .reversed()
                : comparingInt(NodeDevice::templateCores)
                        .thenComparing(device -> !inUse.contains(device.chip().index()))
                        .thenComparingInt(device -> device.chip().index());
        return inPools(type, order);
    }

    private List<NodeDevice> inPools(DeviceType type, Comparator<NodeDevice> order) {
        return layout.poolsOf(type).stream()
                .flatMap(pool -> pool.chips().stream()
                        .flatMap(chip -> layout.devices(chip, type))
                        .sorted(order))
                .toList();
    }

    /** The chips that can be shared on demand. */
    public List<ChipLayout> shareChips() {
        return layout.chips().stream().filter(ChipLayout::hasShareDevice).toList();
    }

    /** A rule that keeps the request from the device. */
    public Optional<TaintRule> ruleAgainst(Alternative wanted, NodeDevice device) {
        return rulesOn(device.name())
                .filter(rule -> wanted.tolerations().stream().noneMatch(rule::isToleratedBy))
                .findFirst();
    }

    Stream<TaintRule> rulesOn(DeviceName device) {
        return state.taintRules().stream().filter(rule -> rule.names(device, layout) || rule.extendsTo(device, layout));
    }

    /** What the plugin holds: the vNPUs that exist, and all that is prepared but spare capacity. */
    public NodeAllocations prepared() {
        return held.holding(prepared(state));
    }

    private static List<ChipAllocation> prepared(NodeState node) {
        NodeReport report = node.report();
        List<ChipAllocation> held = new ArrayList<>();
        report.vnpus()
                .forEach(vnpu -> held.add(new ChipAllocation.Partition(
                        vnpu.chip(), vnpu.foreign() ? "a foreign vNPU" : CLAIM, vnpu.template(), vnpu.group())));
        for (PreparedDevice prepared : report.prepared()) {
            ShareSize size = new ShareSize(
                    requireNonNullElse(prepared.cores(), 0),
                    requireNonNullElse(prepared.memory(), Bytes.ZERO),
                    processesOf(prepared, node));
            DeviceName.parse(prepared.device())
                    .filter(device -> device.type() != DeviceType.SPARE)
                    .filter(device -> report.vnpus().stream().noneMatch(vnpu -> isBehind(vnpu, prepared)))
                    .ifPresent(device -> held.add(chipAllocation(device, size)));
        }
        return held;
    }

    /** The report does not list them, so they are taken from the allocation. */
    private static int processesOf(PreparedDevice prepared, NodeState node) {
        return node.allocations().stream()
                .filter(allocated -> isFor(prepared, allocated))
                .findFirst()
                .map(allocated -> ShareSize.of(allocated.consumed()).processes())
                .orElse(Capacity.PROCESSES_PER_TENANT);
    }

    /** The allocations that the plugin has yet to prepare. */
    public List<AllocatedDevice> unprepared() {
        return unprepared(state);
    }

    private static List<AllocatedDevice> unprepared(NodeState node) {
        return node.allocations().stream()
                .filter(allocated ->
                        node.report().prepared().stream().noneMatch(prepared -> isFor(prepared, allocated)))
                .toList();
    }

    public ChipAllocation chipAllocation(AllocatedDevice allocated) {
        return chipAllocation(allocated, layout);
    }

    private static ChipAllocation chipAllocation(AllocatedDevice allocated, NodeLayout layout) {
        return chipAllocation(
                allocated.device(),
                layout.chip(allocated.device().chip())
                        .filter(chip -> allocated.device() instanceof DeviceName.FixedShare)
                        .flatMap(ChipLayout::fixedSize)
                        .orElseGet(() -> ShareSize.of(allocated.consumed())));
    }

    private static ChipAllocation.Loan loan(AllocatedDevice allocated) {
        return new ChipAllocation.Loan(allocated.device().chip(), CLAIM, ShareSize.of(allocated.consumed()));
    }

    /** The size matters only for a share and a loan. */
    static ChipAllocation chipAllocation(DeviceName device, ShareSize size) {
        if (device instanceof DeviceName.Spare) {
            return new ChipAllocation.Loan(device.chip(), CLAIM, size);
        }
        if (device instanceof DeviceName.Partition partition) {
            return new ChipAllocation.Partition(device.chip(), CLAIM, partition.template(), null);
        }
        return device instanceof DeviceName.Card
                ? new ChipAllocation.Whole(device.chip(), CLAIM)
                : new ChipAllocation.Share(device.chip(), CLAIM, size);
    }

    private static boolean isBehind(Vnpu vnpu, PreparedDevice prepared) {
        return !vnpu.foreign() && Objects.equals(prepared.vnpuId(), vnpu.id());
    }

    private static boolean isFor(PreparedDevice prepared, AllocatedDevice allocated) {
        return prepared.claimUid().equals(allocated.claimUid())
                && prepared.device().equals(allocated.device().toString());
    }
}
