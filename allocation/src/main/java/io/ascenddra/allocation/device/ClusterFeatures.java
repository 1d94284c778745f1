package io.ascenddra.allocation.device;

import io.ascenddra.api.settings.Settings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the cluster's version, feature gates and schedulers allow.
 *
 * @param dynamic whether it has both counters and consumable capacity, which the dynamic layout needs
 * @param countersApart whether counters go in slices of their own, as from Kubernetes 1.35
 * @param version the default scheduler's
 * @param taints whether devices can have taints, which eviction from a broken chip needs
 * @param kueue whether Kueue is installed
 * @param otherScheduler one that is in use beside it, whose allocator may be of any release
 */
public record ClusterFeatures(
        boolean dynamic,
        boolean countersApart,
        KubernetesVersion version,
        boolean taints,
        boolean kueue,
        @Nullable String otherScheduler) {
    public ClusterFeatures(boolean dynamic, boolean countersApart, KubernetesVersion version) {
        this(dynamic, countersApart, version, true, false, null);
    }

    public ClusterFeatures withOtherScheduler(String name) {
        return new ClusterFeatures(dynamic, countersApart, version, taints, kueue, name);
    }

    public ClusterFeatures withKueue() {
        return new ClusterFeatures(dynamic, countersApart, version, taints, true, otherScheduler);
    }

    public ClusterFeatures withoutTaints() {
        return new ClusterFeatures(dynamic, countersApart, version, false, kueue, otherScheduler);
    }

    public String layout() {
        return dynamic ? "dynamic" : "fixed";
    }

    /** Shares consume their counters from 1.36.2, but that release keeps the counters of a device that it rejects. */
    public Optional<String> whySteeringIsNeeded() {
        return version.satisfies(">=1.36.3")
                ? Optional.ofNullable(otherScheduler)
                        .map("scheduler %s is in use, and its version is not known"::formatted)
                : Optional.of("kube-scheduler %s is older than 1.36.3".formatted(version));
    }

    public boolean steers(Settings settings) {
        return settings.steering() == Settings.Steering.AUTO
                ? whySteeringIsNeeded().isPresent()
                : settings.steering() == Settings.Steering.TRUE;
    }
}
