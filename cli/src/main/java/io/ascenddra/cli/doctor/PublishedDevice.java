package io.ascenddra.cli.doctor;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Driver;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttribute;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttributeBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCapacity;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A device of a slice, with the type that it has while it is on offer.
 *
 * @param withheld why it is not to be had; null also while it only waits for steering to offer it
 */
public record PublishedDevice(
        DeviceName name, Device device, @Nullable String withheld) {
    public static Optional<PublishedDevice> of(Device published) {
        return DeviceName.parse(published.getName()).map(name -> {
            Device device = new DeviceBuilder(published)
                    .addToAttributes(
                            "type",
                            new DeviceAttributeBuilder()
                                    .withString(name.type().toString())
                                    .build())
                    .build();
            String withheld = Optional.ofNullable(published.getAttributes().get("withheldBecause"))
                    .map(DeviceAttribute::getString)
                    .filter(reason -> !reason.contains("to shares"))
                    .orElse(null);
            return new PublishedDevice(name, device, withheld);
        });
    }

    /** Whether the device, when idle, is as large as this. */
    public boolean holds(Map<String, Quantity> capacities) {
        return capacities.entrySet().stream().allMatch(wanted -> {
            DeviceCapacity own = device.getCapacity().get(wanted.getKey().replace(Driver.NAME + "/", ""));
            return own != null && Quantities.wholeNumber(own.getValue()) >= Quantities.wholeNumber(wanted.getValue());
        });
    }

    public ShareSize size() {
        return new ShareSize((int) capacity(Capacity.CORES), new Bytes(capacity(Capacity.MEMORY)));
    }

    public ChipAllocation booking(Map<String, Quantity> capacities) {
        if (name instanceof DeviceName.Partition partition) {
            return new ChipAllocation.Partition(name.chip(), name.toString(), partition.template(), null);
        }
        if (name instanceof DeviceName.Card) {
            return new ChipAllocation.Whole(name.chip(), name.toString());
        }
        return new ChipAllocation.Share(
                name.chip(), name.toString(), isDivisible() ? ShareSize.of(capacities) : size());
    }

    public boolean isDivisible() {
        return name instanceof DeviceName.Share;
    }

    public String noun() {
        return name instanceof DeviceName.Partition ? "vNPU" : name.type().toString();
    }

    private long capacity(String key) {
        return Optional.ofNullable(device.getCapacity().get(key))
                .map(found -> Quantities.wholeNumber(found.getValue()))
                .orElse(0L);
    }
}
