package io.ascenddra.allocation.device;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.api.node.ConflictingPlugin;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceTaint;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a node's devices are allocatable. None is ever removed, since that would free the counters of an
 * allocated one. What the counters already rule out is not withheld, so an ordinary allocation causes no write.
 */
public final class DeviceAvailability {
    private static final ShareSize SMALLEST_SHARE = new ShareSize(0, Bytes.ZERO);

    private final NodeDevices node;
    private final Map<Integer, ChipMode> modes;
    private final Map<DeviceName, Integer> seats;
    private final Set<Integer> uncountedCards;
    private final NodeAllocations counted;
    private final @Nullable Integer offeredAlone;

    private DeviceAvailability(NodeSliceInput input) {
        node = input.node();
        modes = input.modes();
        seats = input.seats();
        offeredAlone = input.offeredAlone();
        // The scheduler checks counters even for admin access, and so would never grant it to a card that is in use.
        // While such a request is pending, those cards drop their counters, and conflicting devices are withheld
        // instead.
        uncountedCards = node.taken().stream()
                .filter(device -> input.adminAccessPending() && device instanceof DeviceName.Card)
                .map(DeviceName::chip)
                .collect(toSet());
        counted = node.counted().without(allocation -> uncountedCards.contains(allocation.chip()));
    }

    /** In the order in which the slices list them. */
    public static List<DeviceState> of(NodeSliceInput input) {
        DeviceAvailability availability = new DeviceAvailability(input);
        return NodeDevices.TYPE_ORDER.stream()
                .flatMap(type -> input.node().devices(type).stream())
                .map(availability::stateOf)
                .toList();
    }

    /** Why the device is not allocatable now, regardless of other allocations and of steering. */
    public static Optional<Withheld> unusable(NodeDevice device, NodeDevices node) {
        return outOfService(node.state(), device.chip().chip())
                .or(() -> ruledOut(device, node.layout()))
                .or(() -> device.type() == DeviceType.SPARE ? notLent(device, node) : Optional.empty());
    }

    /** A chip with a broken link is offered only in place of all others, which no borrower may cause. */
    private static Optional<Withheld> notLent(NodeDevice device, NodeDevices node) {
        return Withheld.Reason.BROKEN_LINK
                .because(device.chip().chip().brokenLink())
                .or(() -> Withheld.Reason.NOTHING_SPARE.because(
                        node.spare().offerOf(device.name().chip()).whyNone()));
    }

    private DeviceState stateOf(NodeDevice device) {
        ChipLayout chip = device.chip();
        List<DeviceTaint> taints = node.rulesOn(device.name())
                .filter(rule -> rule.extendsTo(device.name(), node.layout()))
                .map(TaintRule::taint)
                .toList();
        if (device.type() == DeviceType.SPARE) {
            return new DeviceState(
                    device,
                    unusable(device, node).orElse(null),
                    false,
                    0,
                    taints,
                    node.spare().offerOf(chip.index()));
        }
        Optional<Withheld> withheld = unusable(device, node)
                .or(() -> Withheld.Reason.RESERVED.because(
                        node.isReserved(chip) ? "the chip is reserved for a waiting pod" : null))
                .or(() -> Withheld.Reason.BROKEN_LINK.because(keptApart(device)))
                .or(() -> unseenByScheduler(device))
                .or(() -> Withheld.Reason.STEERING.because(steeredAway(device)));
        boolean uncounted = device.type() == DeviceType.CARD && uncountedCards.contains(chip.index());
        return new DeviceState(
                device,
                withheld.orElse(null),
                !uncounted && !chip.counters().isEmpty(),
                chip.hasShareDevice() ? seats.getOrDefault(device.name(), 0) : Capacity.TENANTS_PER_CHIP,
                taints,
                null);
    }

    /** Why none of the chip's devices is allocatable. */
    public static Optional<Withheld> outOfService(NodeState node, Chip chip) {
        if (node.serving()) {
            return Withheld.Reason.UNHEALTHY
                    .because(chip.fault())
                    .or(() -> ChipLabels.whyWithheld(node.labels(), chip.index())
                            .flatMap(Withheld.Reason.OUT_OF_SERVICE::because))
                    .or(() -> Withheld.Reason.RESETTING.because(
                            node.report().isResetting(chip.index()) ? "the chip is being reset" : null));
        }
        return node.conflictingResource() == null
                ? Withheld.Reason.PLUGIN_NOT_SERVING.because("the node's plugin is not serving")
                : Withheld.Reason.CONFLICTING_PLUGIN.because(ConflictingPlugin.reason(node.conflictingResource()));
    }

    /** Whether the settings or the node's capabilities rule the device out. */
    private static Optional<Withheld> ruledOut(NodeDevice device, NodeLayout layout) {
        ChipLayout chip = device.chip();
        if (device.type() == DeviceType.CARD && chip.fixed() != null) {
            return Withheld.Reason.FIXED_CHIPS.because(
                    chip.devices().size() > 1
                            ? "settings.fixedChips splits this chip"
                            : "settings.fixedChips asks what this model cannot do");
        }
        boolean splits = device.type() == DeviceType.PARTITION;
        boolean siblingDiffers = chip.siblings().stream()
                .flatMap(sibling -> layout.chip(sibling).map(ChipLayout::fixed).stream())
                .anyMatch(fixed -> fixed.templates().isEmpty() == splits);
        if (siblingDiffers) {
            return Withheld.Reason.FIXED_CHIPS.because("settings.fixedChips uses the card's other chip another way");
        }
        return Withheld.Reason.UNSUPPORTED.because(
                switch (device.type()) {
                    case PARTITION -> chip.chip().cannotSplit();
                    case SHARE, SPARE -> chip.chip().cannotShare();
                    default -> null;
                });
    }

    /** A chip with a broken link is never allocatable together with another. */
    private @Nullable String keptApart(NodeDevice device) {
        if (!device.type().usesLinks()
                || Objects.equals(offeredAlone, device.chip().index())) {
            return null;
        }
        if (device.lacksLink()) {
            return device.chip().chip().brokenLink() + ", so it serves only pods with one chip";
        }
        return offeredAlone == null ? null : "chip %d has a broken link, and is offered alone".formatted(offeredAlone);
    }

    /** Withholds for foreign vNPUs, cores in half-empty vGroups, and devices still prepared for a deleted claim. */
    private Optional<Withheld> unseenByScheduler(NodeDevice device) {
        ChipLayout chip = device.chip();
        ChipAllocation wanted =
                NodeDevices.chipAllocation(device.name(), chip.fixedSize().orElse(SMALLEST_SHARE));
        // Without counters, the scheduler knows only which devices it has allocated.
        if (node.taken().contains(device.name())
                || (!chip.counters().isEmpty() && counted.obstacleTo(wanted).isPresent())) {
            return Optional.empty();
        }
        boolean foreign =
                node.state().report().vnpus().stream().anyMatch(vnpu -> vnpu.foreign() && vnpu.chip() == chip.index());
        return node.held()
                .obstacleTo(wanted)
                .flatMap((foreign ? Withheld.Reason.FOREIGN_VNPU : Withheld.Reason.IN_USE)::because);
    }

    private @Nullable String steeredAway(NodeDevice device) {
        ChipMode mode = modes.get(device.chip().index());
        if (mode == null) {
            return null;
        }
        if (mode == ChipMode.CLOSING) {
            return "the chip is closing to shares";
        }
        if (device.isDivisible()) {
            return mode == ChipMode.OPEN ? null : Withheld.UNTIL_NEEDED.message();
        }
        if (mode == ChipMode.OPEN) {
            return "the chip is open to shares";
        }
        boolean siblingShared = device.chip().siblings().stream()
                .anyMatch(sibling -> modes.getOrDefault(sibling, ChipMode.EXCLUSIVE) != ChipMode.EXCLUSIVE);
        return siblingShared && device.type() == DeviceType.PARTITION
                ? "the card's other chip is open to shares"
                : null;
    }
}
