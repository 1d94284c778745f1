package io.ascenddra.controller.quota;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Driver;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** Sums by the name that each has in a ResourceQuota. None is negative, so no request can cancel another. */
record QuotaAmounts(@JsonValue Map<String, Long> byKey) {
    static final String CARDS = Driver.NAME + "/cards";
    static final String CORES = Driver.NAME + "/cores";
    static final String MEMORY = Driver.NAME + "/memory";
    static final String SPARE_MEMORY = Driver.NAME + "/spare-memory";
    /** The key prefix of a second set of sums, which counts only allocated devices. */
    static final String ALLOCATED = "allocated:";

    static final QuotaAmounts NONE = new QuotaAmounts(Map.of());

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    QuotaAmounts {
        byKey = byKey.entrySet().stream()
                .filter(entry -> entry.getValue() > 0)
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    static QuotaAmounts of(long cards, long cores, Bytes memory) {
        return new QuotaAmounts(Map.of(CARDS, cards, CORES, cores, MEMORY, memory.count()));
    }

    /** A borrower takes nothing from other claims, so it is charged to no other key. */
    static QuotaAmounts ofSpare(Bytes memory) {
        return new QuotaAmounts(Map.of(SPARE_MEMORY, memory.count()));
    }

    /** The same sums, under the keys for allocated devices. */
    QuotaAmounts asAllocated() {
        return new QuotaAmounts(
                byKey.entrySet().stream().collect(toMap(entry -> ALLOCATED + entry.getKey(), Map.Entry::getValue)));
    }

    QuotaAmounts only(Predicate<String> keys) {
        return new QuotaAmounts(Maps.filterKeys(byKey, keys::test));
    }

    long get(String key) {
        return byKey.getOrDefault(key, 0L);
    }

    QuotaAmounts plus(QuotaAmounts other) {
        return merged(other, LongMath::saturatedAdd);
    }

    QuotaAmounts orMore(QuotaAmounts other) {
        return merged(other, Math::max);
    }

    QuotaAmounts times(long count) {
        return new QuotaAmounts(Maps.transformValues(byKey, amount -> LongMath.saturatedMultiply(amount, count)));
    }

    private QuotaAmounts merged(QuotaAmounts other, BiFunction<Long, Long, Long> how) {
        Map<String, Long> merged = new HashMap<>(byKey);
        other.byKey.forEach((key, amount) -> merged.merge(key, amount, how));
        return new QuotaAmounts(merged);
    }
}
