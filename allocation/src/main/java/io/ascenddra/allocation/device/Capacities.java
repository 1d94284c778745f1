package io.ascenddra.allocation.device;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Media;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.CapacityRequestPolicy;
import io.fabric8.kubernetes.api.model.resource.v1.CapacityRequestPolicyBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCapacity;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCapacityBuilder;
import java.util.Map;
import java.util.TreeMap;

/** What each kind of device has to give, and in which steps a share takes it. */
final class Capacities {
    private Capacities() {}

    static Map<String, DeviceCapacity> of(DeviceState offer) {
        DeviceName device = offer.device();
        ChipLayout layout = offer.chip();
        Chip chip = layout.chip();
        if (device instanceof DeviceName.Share) {
            return share(chip.memory().roundedDownTo(Bytes.GIB), offer.seats());
        }
        if (device instanceof DeviceName.FixedShare) {
            ShareSize quota = layout.fixedQuota().orElseThrow();
            return withTenants(sized(quota.cores(), quota.memory()), 1);
        }
        Template template = layout.templateOf(device).orElse(null);
        if (template != null) {
            Map<String, DeviceCapacity> size =
                    sized(100 * template.aiCores() / chip.aiCores(), template.memoryOf(chip.memory()));
            size.put(Capacity.SEATS, whole(count(offer.seats())));
            return withUnits(size, template.aiCores(), template.aiCpus(), template.media());
        }
        // A card has tenants and seats because Kubernetes 1.34 checks any request against the first device of the
        // slice.
        Model model = layout.splitting().model();
        return withUnits(
                withTenants(sized(100, chip.memory()), Capacity.TENANTS_PER_CHIP),
                chip.aiCores(),
                model.aiCpus(),
                model.media());
    }

    private static Map<String, DeviceCapacity> share(Bytes memory, int seats) {
        Quantity gib = Bytes.GIB.quantity();
        CapacityRequestPolicy one = new CapacityRequestPolicyBuilder()
                .withDefault(count(1))
                .withValidValues(count(1))
                .build();
        return new TreeMap<>(Map.of(
                Capacity.CORES,
                new DeviceCapacity(range(count(0), count(100), count(1)), count(100)),
                Capacity.MEMORY,
                new DeviceCapacity(range(gib, memory.quantity(), gib), memory.quantity()),
                Capacity.SEATS,
                new DeviceCapacity(
                        new CapacityRequestPolicyBuilder().withDefault(count(0)).build(), count(seats)),
                Capacity.TENANTS,
                new DeviceCapacity(one, count(Capacity.TENANTS_PER_CHIP))));
    }

    private static CapacityRequestPolicy range(Quantity least, Quantity most, Quantity step) {
        return new CapacityRequestPolicyBuilder()
                .withDefault(least)
                .withNewValidRange()
                .withMin(least)
                .withMax(most)
                .withStep(step)
                .endValidRange()
                .build();
    }

    private static Map<String, DeviceCapacity> sized(int cores, Bytes memory) {
        return new TreeMap<>(Map.of(Capacity.CORES, whole(count(cores)), Capacity.MEMORY, whole(memory.quantity())));
    }

    private static Map<String, DeviceCapacity> withTenants(Map<String, DeviceCapacity> capacities, int tenants) {
        capacities.put(Capacity.TENANTS, whole(count(tenants)));
        capacities.put(Capacity.SEATS, whole(count(tenants)));
        return capacities;
    }

    private static Map<String, DeviceCapacity> withUnits(
            Map<String, DeviceCapacity> capacities, int aiCores, int aiCpus, Media media) {
        capacities.put(Capacity.AI_CORES, whole(count(aiCores)));
        capacities.put(Capacity.AI_CPUS, whole(count(aiCpus)));
        capacities.put(Capacity.VIDEO_DECODERS, whole(count(media.vdec())));
        capacities.put(Capacity.VIDEO_ENCODERS, whole(count(media.venc())));
        return capacities;
    }

    private static DeviceCapacity whole(Quantity amount) {
        return new DeviceCapacityBuilder().withValue(amount).build();
    }

    static Quantity count(int amount) {
        return new Quantity(Integer.toString(amount));
    }
}
