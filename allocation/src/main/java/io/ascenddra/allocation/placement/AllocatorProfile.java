package io.ascenddra.allocation.placement;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.request.PendingPod;

/**
 * How a scheduler's allocator behaves, where releases differ.
 *
 * @param reusesShareDevice whether two requests of one pod can both get a share of one chip
 */
public record AllocatorProfile(boolean reusesShareDevice) {
    /** A pod that fits with this profile fits with every release. */
    public static final AllocatorProfile OLDEST = new AllocatorProfile(false);

    /** Another scheduler, such as Volcano, has an allocator of its own, whose version is not known. */
    public static AllocatorProfile of(String scheduler, ClusterFeatures cluster) {
        return scheduler.equals(PendingPod.DEFAULT_SCHEDULER)
                ? new AllocatorProfile(cluster.version().satisfies(">=1.36.2"))
                : OLDEST;
    }
}
