package io.ascenddra.controller.steering;

import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuRequest;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * A pending pod that cannot be scheduled until steering opens a chip or provides a seat for it.
 *
 * @param demand what to place: its steered requests, and its others, which must fit the same node
 */
record SteeredPod(PodDemand source, Demand demand) {
    /** Empty if the scheduler can place the pod without steering. */
    static Optional<SteeredPod> of(PodDemand pod) {
        Demand demand =
                pod.demand().mapRequests(request -> toPlace(request, pod.pod().unschedulable()));
        return demand.alternatives().stream().anyMatch(SteeredPod::isSteered)
                ? Optional.of(new SteeredPod(pod, demand))
                : Optional.empty();
    }

    /** A request that a card satisfies too needs no chip opened. Only vNPUs that take seats are steered. */
    static boolean isSteered(Alternative alternative) {
        Set<DeviceType> types = alternative.types();
        return !types.contains(DeviceType.CARD)
                && (types.contains(DeviceType.SHARE)
                        || (types.contains(DeviceType.PARTITION) && takesSeat(alternative)));
    }

    static boolean takesSeat(Alternative alternative) {
        return alternative.capacity().containsKey(Capacity.SEATS);
    }

    PodRef ref() {
        return source.ref();
    }

    boolean unschedulable() {
        return source.pod().unschedulable();
    }

    /** A pod can be spread only through seats. Without one, the scheduler takes any open chip. */
    Packing packing() {
        return takesSeats() ? source.pod().packing() : Packing.BINPACK;
    }

    boolean takesSeats() {
        return demand.alternatives().stream().anyMatch(SteeredPod::takesSeat);
    }

    /** Admin access and {@code allocationMode: All} need one open chip, as an ordinary request for one share does. */
    private static Alternative asOrdinary(Alternative alternative) {
        return alternative
                .withoutAdminAccess()
                .withSize(OptionalInt.of(alternative.count().orElse(1)), alternative.capacity());
    }

    private static NpuRequest toPlace(NpuRequest request, boolean unschedulable) {

        List<Alternative> steered = request.alternatives().stream()
                .filter(SteeredPod::isSteered)
                .map(SteeredPod::asOrdinary)
                .toList();
        if (steered.isEmpty()) {
            // Another driver may serve it.
            return request.alternatives().stream().allMatch(Alternative::takesNpus) ? request : request.with(List.of());
        }
        // Opening a chip for a fallback could take the very chip that the first choice was about to get.
        return request.with(unschedulable || isSteered(request.alternatives().get(0)) ? steered : List.of());
    }
}
