package io.ascenddra.plugin.health;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;

/** Counts how often each fault has occurred on one chip in a day. A code that reaches its limit isolates the chip. */
final class Recurrences {
    static final Duration WINDOW = Duration.ofDays(1);

    /** MindCluster isolates a chip at the second of these. Most are uncorrectable memory errors. */
    private static final Set<Integer> TWICE = Set.of(
            0x80A18008,
            0x80A38008,
            0x80A58008,
            0x80B58000,
            0x80B78000,
            0x80B98000,
            0x80B98008,
            0x80BB8000,
            0x80BB8008,
            0x80BD8000,
            0x80BD8008,
            0x80C78008,
            0x80C98000,
            0x80C98008,
            0x80CB8008,
            0x80CD8008,
            0x80CF8008,
            0x80D98008,
            0x80DE1801,
            0x80DF8008,
            0x80E01801,
            0x80E18008,
            0x80E38008,
            0x80E39200,
            0x80E3A202,
            0x80E3A203,
            0x80E78000,
            0x80E78008,
            0x80F18000,
            0x80F18008,
            0x80F38008,
            0x80F78008,
            0x81318008,
            0x81338008,
            0x813B8008,
            0x81478008,
            0x81578008,
            0x815F8008,
            0x81938008,
            0x81958008,
            0x81978008);

    /** One fault usually shows in several sources, and any of them can miss it. So each is counted apart. */
    enum Source {
        EVENT,
        POLL,
        ECC_COUNTER
    }

    private final List<FaultHistory.Occurrence> occurrences;
    private final Set<String> isolatedBy;
    private Set<String> active;

    Recurrences(FaultHistory history) {
        occurrences = new ArrayList<>(history.occurrences());
        isolatedBy = new TreeSet<>(history.isolatedBy());
        active = history.activeCodes();
    }

    /** Counts the codes that the previous poll did not have, even if an earlier plugin made that poll. */
    void recordPoll(Map<Integer, FaultClass> codes, Instant now) {
        Set<String> polled = new TreeSet<>();
        codes.forEach((code, faultClass) -> {
            if (limit(code, faultClass).isPresent() && polled.add(name(code)) && !active.contains(name(code))) {
                record(code, faultClass, Source.POLL, now);
            }
        });
        active = polled;
    }

    void record(int code, FaultClass faultClass, Source source, Instant now) {
        Optional<Integer> limit = limit(code, faultClass);
        String name = name(code);
        if (limit.isEmpty() || isolatedBy.contains(name)) {
            return;
        }
        occurrences.removeIf(earlier -> earlier.at() < now.minus(WINDOW).getEpochSecond());
        occurrences.add(new FaultHistory.Occurrence(name, source, now.getEpochSecond()));
        long count = occurrences.stream()
                .filter(occurrence -> occurrence.code().equals(name) && occurrence.source() == source)
                .count();
        if (count >= limit.get()) {
            isolatedBy.add(name);
        }
    }

    Optional<String> isolatingCode(IntPredicate ignored) {
        return isolatedBy.stream()
                .filter(code -> !ignored.test(Integer.parseUnsignedInt(code, 16)))
                .findFirst();
    }

    /** A code that is still active does not count again. */
    void clear() {
        occurrences.clear();
        isolatedBy.clear();
    }

    Set<String> isolatedBy() {
        return isolatedBy;
    }

    Set<String> active() {
        return active;
    }

    List<FaultHistory.Occurrence> occurrences() {
        return occurrences;
    }

    /** A workload can cause faults of the milder classes, and must not be able to isolate a chip with them. */
    private static Optional<Integer> limit(int code, FaultClass faultClass) {
        if (TWICE.contains(code)) {
            return Optional.of(2);
        }
        return faultClass.compareTo(FaultClass.RESET_WHEN_IDLE) >= 0 ? Optional.of(3) : Optional.empty();
    }

    private static String name(int code) {
        return "%08X".formatted(code);
    }
}
