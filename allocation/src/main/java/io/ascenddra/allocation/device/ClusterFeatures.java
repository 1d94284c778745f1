package io.ascenddra.allocation.device;

/**
 * What the cluster's version and feature gates let a ResourceSlice say.
 *
 * @param dynamic whether it has both counters and consumable capacity, which the dynamic layout needs
 * @param countersApart whether counters go in slices of their own, as from Kubernetes 1.35
 * @param panicsOnAll whether its scheduler panics on {@code allocationMode: All} over devices that have counters
 */
public record ClusterFeatures(boolean dynamic, boolean countersApart, boolean panicsOnAll) {
    public String layout() {
        return dynamic ? "dynamic" : "fixed";
    }
}
