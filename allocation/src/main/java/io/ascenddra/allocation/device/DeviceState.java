package io.ascenddra.allocation.device;

import io.ascenddra.api.device.DeviceName;
import org.jspecify.annotations.Nullable;

/**
 * One device as it is to be published.
 *
 * @param withheldBecause null while it is on offer
 * @param counted whether it consumes its chip's counters
 * @param seats how many requests that take a seat it admits
 */
public record DeviceState(
        DeviceName device, ChipLayout chip, @Nullable String withheldBecause, boolean counted, int seats) {}
