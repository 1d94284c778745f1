package io.ascenddra.controller.quota;

import static java.util.stream.Collectors.toSet;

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
 * @param shown the usage in its status, for those keys
 */
record NpuQuota(String namespace, String name, List<QuotaLimit> limits, Map<String, Long> shown) {
    /** {@code legacy} matches the resource names that translation takes out of pods. */
    static Optional<NpuQuota> of(ResourceQuota quota, Predicate<String> legacy) {
        List<QuotaLimit> limits = QuotaLimit.of(quota, legacy);
        Map<String, Quantity> used = new HashMap<>(
                quota.getStatus() == null ? Map.of() : quota.getStatus().getUsed());
        used.keySet().retainAll(limits.stream().map(QuotaLimit::key).collect(toSet()));
        return limits.isEmpty()
                ? Optional.empty()
                : Optional.of(new NpuQuota(
                        quota.getMetadata().getNamespace(),
                        quota.getMetadata().getName(),
                        limits,
                        Capacity.amounts(used)));
    }
}
