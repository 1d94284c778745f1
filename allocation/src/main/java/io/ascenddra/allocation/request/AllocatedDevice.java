package io.ascenddra.allocation.request;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A device that the scheduler has given to a claim, other than for admin access.
 *
 * @param result its place among the claim's results
 * @param consumed what a share takes from its device
 * @param pods the claim's users
 */
public record AllocatedDevice(
        String claimUid,
        int result,
        String pool,
        DeviceName device,
        Map<String, Quantity> consumed,
        List<PodRef> pods) {

    public static List<AllocatedDevice> of(ResourceClaim claim) {
        List<DeviceRequestAllocationResult> results = Claims.results(claim);
        List<AllocatedDevice> found = new ArrayList<>();
        for (DeviceRequestAllocationResult result : results) {
            DeviceName.parse(result.getDevice())
                    .filter(device -> !Claims.isAdminAccess(result))
                    .ifPresent(device -> found.add(new AllocatedDevice(
                            claim.getMetadata().getUid(),
                            found.size(),
                            result.getPool(),
                            device,
                            result.getConsumedCapacity(),
                            pods(claim))));
        }
        return found;
    }

    private static List<PodRef> pods(ResourceClaim claim) {
        return claim.getStatus().getReservedFor().stream()
                .filter(consumer -> "pods".equals(consumer.getResource()))
                .map(consumer -> new PodRef(claim.getMetadata().getNamespace(), consumer.getName(), consumer.getUid()))
                .toList();
    }
}
