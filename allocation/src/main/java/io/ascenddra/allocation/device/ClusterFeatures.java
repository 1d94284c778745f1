package io.ascenddra.allocation.device;

/**
 * What the cluster's version and feature gates allow.
 *
 * @param dynamic whether it has both counters and consumable capacity, which the dynamic layout needs
 * @param countersApart whether counters go in slices of their own, as from Kubernetes 1.35
 * @param version the API server's, which is taken to be the default scheduler's too
 */
public record ClusterFeatures(boolean dynamic, boolean countersApart, KubernetesVersion version) {
    public String layout() {
        return dynamic ? "dynamic" : "fixed";
    }
}
