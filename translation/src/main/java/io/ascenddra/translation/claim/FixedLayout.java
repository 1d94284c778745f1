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

/**
 * In the fixed layout, replaces a vNPU or a share with the fixed devices that are at least as large, smallest first.
 */
final class FixedLayout {
    private record Device(DeviceSize size, int cores, Bytes memory) {}

    private FixedLayout() {}

    static VendorRequest cover(VendorRequest request, Settings settings, ClusterHardware hardware) {
        if (request.isForCards()) {
            return request;
        }
        if (request.count() > 1) {
            throw new RefusedException("shares on several chips need the dynamic layout; ask for whole chips, or "
                    + "turn on the feature gates DRAPartitionableDevices and DRAConsumableCapacity");
        }
        // If only a model that no node has covered the size, the pod would stay Pending.
        List<String> present = hardware.holding(1, request.models());
        VendorRequest narrowed = present.isEmpty() ? request : request.on(present);
        VendorRequest covered = VendorRequest.of(
                1,
                narrowed.sizes().keySet(),
                variant -> narrowed.sizesOn(variant).stream()
                        .flatMap(size -> covering(size, variant, settings))
                        .distinct()
                        .toList(),
                request.pins());
        if (covered.sizes().isEmpty()) {
            throw new RefusedException(
                    "this cluster has the fixed layout, and no device of settings.fixedChips covers the request; "
                            + "fix a chip to a size that does, ask for a whole chip, or turn on the feature gates DRAPartitionableDevices and DRAConsumableCapacity");
        }
        return covered;
    }

    private static Stream<DeviceSize> covering(DeviceSize requested, Variant variant, Settings settings) {
        Stream<Device> vnpus = settings.fixedChips().stream()
                .map(FixedChips::templates)
                .filter(names -> new Splitting(variant.model(), variant.aiCores()).fitsByName(names))
                .flatMap(names -> variant.templates().stream().filter(template -> names.contains(template.name())))
                .map(template -> new Device(
                        new DeviceSize.Vnpu(template),
                        variant.percentOf(template),
                        template.memoryOf(variant.usable())));
        Stream<Device> fitting;
        if (requested instanceof DeviceSize.Vnpu vnpu) {
            fitting = vnpus.filter(device ->
                    device.size instanceof DeviceSize.Vnpu available && covers(available.template(), vnpu.template()));
        } else if (requested instanceof DeviceSize.Share share) {
            fitting = Stream.concat(shares(share.policy(), variant, settings), vnpus)
                    .filter(device -> device.cores >= share.size().cores()
                            && device.memory.compareTo(share.size().memory()) >= 0);
        } else {
            return Stream.of(requested);
        }
        return fitting.sorted(comparingInt(Device::cores).thenComparing(Device::memory))
                .map(Device::size);
    }

    /** A fixed share always has cores, so best-effort becomes elastic. */
    private static Stream<Device> shares(Policy policy, Variant variant, Settings settings) {
        return settings.fixedChips().stream()
                .filter(entry -> variant.isShareable())
                .flatMap(entry -> entry.shareSizeOf(variant.usable()).stream())
                .map(shareSize -> new Device(
                        new DeviceSize.FixedShare(shareSize, policy == Policy.BEST_EFFORT ? Policy.ELASTIC : policy),
                        shareSize.cores(),
                        shareSize.memory()));
    }

    private static boolean covers(Template available, Template requested) {
        return Stream.of(Unit.values()).allMatch(unit -> unit.takenBy(available) >= unit.takenBy(requested));
    }
}
