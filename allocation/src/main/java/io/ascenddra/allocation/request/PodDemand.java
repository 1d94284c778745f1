package io.ascenddra.allocation.request;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.device.DeviceType;
import java.util.Set;

/**
 * A pending pod with what it still needs, its classes resolved.
 *
 * @param nodes the pod's own constraints, and those of its claims that are allocated already
 */
public record PodDemand(PendingPod pod, Demand demand, NodeConstraints nodes) {
    public PodRef ref() {
        return pod.ref();
    }

    /** Every type of this driver's devices that it could take. */
    public Set<DeviceType> types() {
        return demand.alternatives().stream()
                .flatMap(alternative -> alternative.types().stream())
                .collect(toSet());
    }

    public boolean wantsAdminAccessToCards() {
        return demand.alternatives().stream()
                .anyMatch(alternative ->
                        alternative.adminAccess() && alternative.types().contains(DeviceType.CARD));
    }
}
