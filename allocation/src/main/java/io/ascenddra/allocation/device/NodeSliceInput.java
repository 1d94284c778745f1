package io.ascenddra.allocation.device;

import io.ascenddra.api.device.DeviceName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a node's ResourceSlices depend on.
 *
 * @param modes by chip, for the chips that are steered
 * @param seats for the devices that have any
 * @param adminAccessPending whether a pod is Pending for admin access to its cards
 * @param offeredAlone the chip with a broken link that is allocatable instead of the other chips, if any
 */
public record NodeSliceInput(
        NodeDevices node,
        Map<Integer, ChipMode> modes,
        Map<DeviceName, Integer> seats,
        boolean adminAccessPending,
        @Nullable Integer offeredAlone) {
    public NodeSliceInput(
            NodeDevices node,
            Map<Integer, ChipMode> modes,
            Map<DeviceName, Integer> seats,
            boolean adminAccessPending) {
        this(node, modes, seats, adminAccessPending, null);
    }
}
