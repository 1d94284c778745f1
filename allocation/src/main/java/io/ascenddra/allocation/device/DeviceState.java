package io.ascenddra.allocation.device;

import io.ascenddra.api.device.DeviceName;
import org.jspecify.annotations.Nullable;

/**
 * One device as it is to be published.
 *
 * @param withheld null while it is allocatable
 * @param counted whether it consumes its chip's counters
 * @param seats how many requests that take a seat it admits
 */
public record DeviceState(NodeDevice device, @Nullable Withheld withheld, boolean counted, int seats) {
    public DeviceName name() {
        return device.name();
    }
}
