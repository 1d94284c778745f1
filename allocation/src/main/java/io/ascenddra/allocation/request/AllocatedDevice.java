package io.ascenddra.allocation.request;

import io.ascenddra.api.device.DeviceName;
import java.util.List;
import java.util.Map;

/**
 * A device that the scheduler has given to a claim, other than for admin access.
 *
 * @param result its position among the claim's results
 * @param consumed what a share takes from its device
 * @param pods those that the claim is reserved for
 */
public record AllocatedDevice(
        String claimUid, int result, String pool, DeviceName device, Map<String, Long> consumed, List<PodRef> pods) {
    public boolean isSpare() {
        return device instanceof DeviceName.Spare;
    }
}
