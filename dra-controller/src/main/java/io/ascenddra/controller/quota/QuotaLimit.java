package io.ascenddra.controller.quota;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.math.LongMath;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Quantities;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One line of a ResourceQuota that this driver enforces. */
record QuotaLimit(String quota, String key, long hard, QuotaScopes scopes) {
    private static final Set<String> OURS =
            Set.of(QuotaAmounts.CARDS, QuotaAmounts.CORES, QuotaAmounts.MEMORY, QuotaAmounts.SPARE_MEMORY);

    /** {@code legacy} matches the resource names that translation takes out of pods. */
    static List<QuotaLimit> of(ResourceQuota quota, Predicate<String> legacy) {
        Predicate<String> enforced = key -> OURS.contains(key)
                || Stream.of(VendorResourceUsage.REQUESTS, VendorResourceUsage.LIMITS)
                        .anyMatch(prefix -> key.startsWith(prefix) && legacy.test(key.substring(prefix.length())));
        return quota.getSpec() == null
                ? List.of()
                : quota.getSpec().getHard().entrySet().stream()
                        .filter(line -> enforced.test(line.getKey()))
                        .map(line -> new QuotaLimit(
                                quota.getMetadata().getName(),
                                line.getKey(),
                                Quantities.wholeNumber(line.getValue()),
                                QuotaScopes.of(quota.getSpec())))
                        .toList();
    }

    /**
     * The legacy keys that count every request for their chips. A namespace that has a key of this driver's limits its
     * claims with that, and its legacy keys count only the pods that name them. The key for spare memory limits no
     * other claim, so it changes nothing here.
     */
    static Set<String> keysForAnyRequest(List<QuotaLimit> limits) {
        return limits.stream()
                        .allMatch(limit -> limit.isLegacy() || limit.name().equals(QuotaAmounts.SPARE_MEMORY))
                ? limits.stream()
                        .filter(QuotaLimit::isLegacy)
                        .map(QuotaLimit::name)
                        .collect(toSet())
                : Set.of();
    }

    /** Whether it limits another plugin's resource. */
    boolean isLegacy() {
        return !OURS.contains(name());
    }

    /** The key as the ResourceQuota has it. */
    String name() {
        return key.startsWith(QuotaAmounts.ALLOCATED) ? key.substring(QuotaAmounts.ALLOCATED.length()) : key;
    }

    /** This limit, and the same limit on the devices that are allocated. */
    Stream<QuotaLimit> withAllocated() {
        return Stream.of(this, new QuotaLimit(quota, QuotaAmounts.ALLOCATED + key, hard, scopes));
    }

    long use(Stream<Charge> charges) {
        return charges
                .filter(charge -> charge.amounts().get(key) > 0 && (!isLegacy() || scopes.include(charge.traits())))
                .collect(toMap(Charge::slot, charge -> charge.amounts().get(key), Math::max))
                .values()
                .stream()
                .reduce(0L, LongMath::saturatedAdd);
    }

    String format(long amount) {
        return Set.of(QuotaAmounts.MEMORY, QuotaAmounts.SPARE_MEMORY).contains(name()) && amount > 0
                ? new Bytes(amount).toString()
                : Long.toString(amount);
    }
}
