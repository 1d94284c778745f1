package io.ascenddra.allocation.device;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.api.node.ConflictingPlugin;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Decides which of a node's devices are on offer. None is ever removed, since that would free the counters of an
 * allocated one. What the counters already rule out is left on offer, so an ordinary allocation costs no write.
 */
public final class DeviceAvailability {
    private static final ShareSize LEAST = new ShareSize(0, Bytes.ZERO);

    private final NodeDevices site;
    private final Map<Integer, ChipMode> gates;
    private final Map<DeviceName, Integer> seats;
    private final Set<DeviceName> allocated;
    private final Set<Integer> uncountedCards;
    private final NodeAllocations counted;

    private DeviceAvailability(NodeSliceInput situation) {
        site = situation.site();
        gates = situation.gates();
        seats = situation.seats();
        allocated = site.node().allocations().stream()
                .filter(allocation -> site.layout().lists(allocation.pool(), allocation.device()))
                .map(AllocatedDevice::device)
                .collect(toSet());
        // The scheduler checks counters even for admin access, and so would never grant it to a card that is in use.
        // While it is asked for, such cards give up their counters, and what they conflict with is withheld instead.
        uncountedCards = allocated.stream()
                .filter(device -> situation.observerWaiting() && device instanceof DeviceName.Card)
                .map(DeviceName::chip)
                .collect(toSet());
        counted = site.counted().without(booking -> uncountedCards.contains(booking.chip()));
    }

    public static List<DeviceState> of(NodeSliceInput situation) {
        DeviceAvailability offers = new DeviceAvailability(situation);
        return situation.site().layout().chips().stream()
                .flatMap(chip -> chip.devices().stream().map(device -> offers.offer(device, chip)))
                .toList();
    }

    /** Why the device could not be had now, however its chip were steered. */
    public static Optional<String> obstacleTo(DeviceName device, NodeDevices site, ChipLayout chip) {
        return outOfService(site, chip).or(() -> ruledOut(site, device, chip));
    }

    private DeviceState offer(DeviceName device, ChipLayout chip) {
        Optional<String> reason = outOfService(site, chip)
                .or(() -> ruledOut(site, device, chip))
                .or(() -> unseenByScheduler(device, chip))
                .or(() -> steeredAway(device, chip));
        boolean uncounted = device instanceof DeviceName.Card && uncountedCards.contains(chip.index());
        return new DeviceState(
                device,
                chip,
                reason.orElse(null),
                !uncounted && !chip.counters().isEmpty(),
                site.steered() && chip.hasShareDevice() ? seats.getOrDefault(device, 0) : Capacity.TENANTS_PER_CHIP);
    }

    private static Optional<String> outOfService(NodeDevices site, ChipLayout chip) {
        return site.node().serving()
                ? Optional.ofNullable(chip.chip().fault())
                        .or(() -> ChipLabels.whyWithheld(site.node().labels(), chip.index()))
                : Optional.of(
                        ConflictingPlugin.reasonIn(site.node().report()).orElse("the node's plugin is not serving"));
    }

    /** By the settings or by what the node can do. */
    private static Optional<String> ruledOut(NodeDevices site, DeviceName device, ChipLayout chip) {
        if (device instanceof DeviceName.Card && chip.fixed() != null) {
            return Optional.of(
                    chip.devices().size() > 1
                            ? "settings.fixedChips splits this chip"
                            : "settings.fixedChips asks what this model cannot do");
        }
        boolean splits = device.type() == DeviceType.PARTITION;
        boolean twinDiffers = chip.twins().stream()
                .flatMap(twin -> site.layout().chip(twin).map(ChipLayout::fixed).stream())
                .anyMatch(fixed -> fixed.templates().isEmpty() == splits);
        if (twinDiffers) {
            return Optional.of("settings.fixedChips uses the card's other chip another way");
        }
        if (splits) {
            return Optional.ofNullable(chip.chip().cannotSplit());
        }
        return Optional.ofNullable(
                device.type() == DeviceType.SHARE ? chip.chip().cannotShare() : null);
    }

    /** Foreign vNPUs, stranded vGroups, and what is still prepared for a claim that is gone. */
    private Optional<String> unseenByScheduler(DeviceName device, ChipLayout chip) {
        ChipAllocation wanted = NodeDevices.booking(device, chip.fixedQuota().orElse(LEAST));
        boolean taken = allocated.contains(device) && !(device instanceof DeviceName.Share);
        return taken || isRefusedByScheduler(wanted, chip)
                ? Optional.empty()
                : site.held().obstacleTo(wanted);
    }

    /** Without counters, the scheduler knows only which devices it gave out. */
    private boolean isRefusedByScheduler(ChipAllocation wanted, ChipLayout chip) {
        return !chip.counters().isEmpty() && counted.obstacleTo(wanted).isPresent();
    }

    private Optional<String> steeredAway(DeviceName device, ChipLayout chip) {
        ChipMode gate = gates.get(chip.index());
        if (gate == null) {
            return Optional.empty();
        }
        if (gate == ChipMode.CLOSING) {
            return Optional.of("the chip is closing to shares");
        }
        if (device instanceof DeviceName.Share) {
            return gate == ChipMode.OPEN ? Optional.empty() : Optional.of("the chip opens to shares when one needs it");
        }
        if (gate == ChipMode.OPEN) {
            return Optional.of("the chip is open to shares");
        }
        boolean twinShared = chip.twins().stream()
                .anyMatch(twin -> gates.getOrDefault(twin, ChipMode.EXCLUSIVE) != ChipMode.EXCLUSIVE);
        return twinShared && device instanceof DeviceName.Partition
                ? Optional.of("the card's other chip is open to shares")
                : Optional.empty();
    }
}
