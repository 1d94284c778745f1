package io.ascenddra.cli.doctor;

import io.ascenddra.allocation.device.Withheld;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Attribute;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttribute;
import java.util.Map;
import java.util.Optional;

/** A device of a ResourceSlice that a claim can get, at once or as soon as steering opens or closes its chip. */
record PublishedDevice(DeviceName name, ShareSize size) {
    static Optional<PublishedDevice> of(Device device) {
        Map<String, DeviceAttribute> attributes = device.getAttributes();
        boolean usable = !attributes.containsKey(Attribute.WITHHELD_BECAUSE)
                || Optional.ofNullable(attributes.get(Attribute.WITHHELD_REASON))
                        .filter(reason -> Withheld.Reason.STEERING.code().equals(reason.getString()))
                        .isPresent();
        return DeviceName.parse(device.getName())
                .filter(name -> usable)
                .map(name -> new PublishedDevice(
                        name,
                        new ShareSize(
                                (int) capacity(device, Capacity.CORES), new Bytes(capacity(device, Capacity.MEMORY)))));
    }

    private static long capacity(Device device, String name) {
        return Optional.ofNullable(device.getCapacity().get(name))
                .map(found -> Quantities.wholeNumber(found.getValue()))
                .orElse(0L);
    }
}
