package io.ascenddra.allocation.device;

import io.ascenddra.api.device.DeviceName;
import java.util.Map;

/**
 * All that a node's ResourceSlices depend on.
 *
 * @param modes by chip, for the chips that are steered
 * @param seats for the devices that have any
 * @param adminAccessPending whether a pod is Pending for admin access to its cards
 */
public record NodeSliceInput(
        NodeDevices node, Map<Integer, ChipMode> modes, Map<DeviceName, Integer> seats, boolean adminAccessPending) {}
