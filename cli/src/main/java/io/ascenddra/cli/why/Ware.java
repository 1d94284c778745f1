package io.ascenddra.cli.why;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.Driver;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.claim.Quota;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.fit.Booking;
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
public record Ware(DeviceName name, Device device, @Nullable String withheld) {
    public static Optional<Ware> of(Device published) {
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
            return new Ware(name, device, withheld);
        });
    }

    /** Whether the device, when idle, is as large as this. */
    boolean holds(Map<String, Quantity> capacities) {
        return capacities.entrySet().stream().allMatch(wanted -> {
            DeviceCapacity own = device.getCapacity().get(wanted.getKey().replace(Driver.NAME + "/", ""));
            return own != null && Quantities.wholeNumber(own.getValue()) >= Quantities.wholeNumber(wanted.getValue());
        });
    }

    public Quota size() {
        return new Quota((int) capacity(Capacity.CORES), new Bytes(capacity(Capacity.MEMORY)));
    }

    Booking booking(Map<String, Quantity> capacities) {
        if (name instanceof DeviceName.Partition partition) {
            return new Booking.Partition(name.chip(), name.toString(), partition.template(), null);
        }
        if (name instanceof DeviceName.Card) {
            return new Booking.Whole(name.chip(), name.toString());
        }
        return new Booking.Share(name.chip(), name.toString(), isDivisible() ? Quota.of(capacities) : size());
    }

    boolean isDivisible() {
        return name instanceof DeviceName.Share;
    }

    String noun() {
        return name instanceof DeviceName.Partition ? "vNPU" : name.type().toString();
    }

    private long capacity(String key) {
        return Optional.ofNullable(device.getCapacity().get(key))
                .map(found -> Quantities.wholeNumber(found.getValue()))
                .orElse(0L);
    }
}
