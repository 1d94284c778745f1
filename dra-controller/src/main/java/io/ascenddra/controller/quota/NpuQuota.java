package io.ascenddra.controller.quota;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Driver;
import io.ascenddra.api.device.Capacity;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What is kept of a ResourceQuota that has a key which this driver enforces.
 *
 * @param marked whether it has the annotation {@link #ENFORCED}. Such a quota is kept even if it has lost its limits,
 *     so that its namespace's allocations are checked for as long as the annotation says so
 * @param shown the usage in its status, for those keys
 */
record NpuQuota(
        String namespace, String name, String uid, boolean marked, List<QuotaLimit> limits, Map<String, Long> shown) {
    /**
     * Has the quota's UID, once every allocation in its namespace goes through the webhook. Until then the chart's policy
     * {@code ascend-dra-new-quotas} refuses them.
     */
    static final String ENFORCED = Driver.NAME + "/enforced";

    /** {@code legacy} matches the resource names that translation takes out of pods. */
    static Optional<NpuQuota> of(ResourceQuota quota, Predicate<String> legacy) {
        List<QuotaLimit> limits = QuotaLimit.of(quota, legacy);
        Map<String, Quantity> used = new HashMap<>(
                quota.getStatus() == null ? Map.of() : quota.getStatus().getUsed());
        used.keySet().retainAll(limits.stream().map(QuotaLimit::key).collect(toSet()));
        String uid = requireNonNullElse(quota.getMetadata().getUid(), "");
        boolean marked = uid.equals(quota.getMetadata().getAnnotations().get(ENFORCED));
        return limits.isEmpty() && !marked
                ? Optional.empty()
                : Optional.of(new NpuQuota(
                        quota.getMetadata().getNamespace(),
                        quota.getMetadata().getName(),
                        uid,
                        marked,
                        limits,
                        Capacity.amounts(used)));
    }
}
