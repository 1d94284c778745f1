package io.ascenddra.controller.snapshot;

import io.ascenddra.api.claim.Quota;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.selectors.Reach;
import java.util.List;
import java.util.Set;

/**
 * A pod that waits for NPUs.
 *
 * @param shares for each request that wants a share, its alternatives in order of preference
 * @param wants every type of device that it could take
 * @param observer whether it asks for admin access
 * @param unschedulable whether the scheduler has tried it and failed, at any time
 */
public record WaitingPod(
        PodRef ref,
        Reach reach,
        List<List<ShareAsk>> shares,
        Set<DeviceType> wants,
        boolean observer,
        boolean unschedulable) {

    /** {@code count} shares of one size, on chips that the CEL selectors accept. */
    public record ShareAsk(List<String> selectors, int count, Quota quota) {}

    public boolean wantsExclusive() {
        return wants.contains(DeviceType.CARD) || wants.contains(DeviceType.PARTITION);
    }
}
