package io.ascenddra.translation.claim;

import static java.util.Comparator.comparingInt;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Splitting;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.catalog.Unit;
import io.ascenddra.api.catalog.Variant;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.settings.FixedChips;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.request.DeviceSize;
import io.ascenddra.translation.request.VendorRequest;
import java.util.List;
import java.util.stream.Stream;

/** Where chips cannot be cut to size, a slice becomes the fixed devices that cover it, smallest first. */
final class FixedLayout {
    private record Device(DeviceSize portion, int cores, Bytes memory) {}

    private FixedLayout() {}

    static VendorRequest cover(VendorRequest want, Settings settings, ClusterHardware fleet) {
        if (want.isForCards()) {
            return want;
        }
        if (want.count() > 1) {
            throw new RefusedException("shares on several chips need the dynamic layout; ask for whole chips, or "
                    + "turn on the gates DRAPartitionableDevices and DRAConsumableCapacity");
        }
        // A size that only an absent model covers would wait for ever.
        List<String> present = fleet.holding(1, want.models());
        VendorRequest here = present.isEmpty() ? want : want.on(present);
        VendorRequest covered = VendorRequest.of(
                1,
                here.portions().keySet(),
                variant -> here.portionsOn(variant).stream()
                        .flatMap(portion -> covering(portion, variant, settings))
                        .distinct()
                        .toList(),
                want.pins());
        if (covered.portions().isEmpty()) {
            throw new RefusedException(
                    "this cluster has the fixed layout, and no device of settings.fixedChips covers the request; "
                            + "fix a chip to a size that does, ask for a whole chip, or turn on the gates DRAPartitionableDevices and DRAConsumableCapacity");
        }
        return covered;
    }

    private static Stream<DeviceSize> covering(DeviceSize asked, Variant variant, Settings settings) {
        Stream<Device> vnpus = settings.fixedChips().stream()
                .map(FixedChips::templates)
                .filter(names -> new Splitting(variant.model(), variant.aiCores()).fitsByName(names))
                .flatMap(names -> variant.templates().stream().filter(template -> names.contains(template.name())))
                .map(template -> new Device(
                        new DeviceSize.Vnpu(template),
                        variant.percentOf(template),
                        template.memoryOf(variant.usable())));
        Stream<Device> fitting;
        if (asked instanceof DeviceSize.Vnpu vnpu) {
            fitting = vnpus.filter(device ->
                    device.portion instanceof DeviceSize.Vnpu offered && covers(offered.template(), vnpu.template()));
        } else if (asked instanceof DeviceSize.Share share) {
            fitting = Stream.concat(shares(share.policy(), variant, settings), vnpus)
                    .filter(device -> device.cores >= share.quota().cores()
                            && device.memory.compareTo(share.quota().memory()) >= 0);
        } else {
            return Stream.of(asked);
        }
        return fitting.sorted(comparingInt(Device::cores).thenComparing(Device::memory))
                .map(Device::portion);
    }

    /** A fixed share always has cores, which best-effort cannot. */
    private static Stream<Device> shares(Policy policy, Variant variant, Settings settings) {
        return settings.fixedChips().stream()
                .filter(entry -> variant.isShareable())
                .flatMap(entry -> entry.quotaOf(variant.usable()).stream())
                .map(quota -> new Device(
                        new DeviceSize.FixedShare(quota, policy == Policy.BEST_EFFORT ? Policy.ELASTIC : policy),
                        quota.cores(),
                        quota.memory()));
    }

    private static boolean covers(Template offered, Template asked) {
        return Stream.of(Unit.values()).allMatch(unit -> unit.takenBy(offered) >= unit.takenBy(asked));
    }
}
