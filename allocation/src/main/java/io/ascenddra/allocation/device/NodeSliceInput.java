package io.ascenddra.allocation.device;

import io.ascenddra.api.device.DeviceName;
import java.util.Map;

/**
 * All that a node's offers depend on.
 *
 * @param gates by chip, for the chips that are steered
 * @param seats for the devices that have any
 * @param observerWaiting whether a pod waits for admin access to its cards
 */
public record NodeSliceInput(
        NodeDevices site, Map<Integer, ChipMode> gates, Map<DeviceName, Integer> seats, boolean observerWaiting) {}
