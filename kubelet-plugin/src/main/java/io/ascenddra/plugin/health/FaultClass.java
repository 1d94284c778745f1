package io.ascenddra.plugin.health;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Huawei's class of a fault code. The alarm level alone is not enough, because some harmless faults are major. */
public enum FaultClass {
    HARMLESS(FaultImpact.NONE, "no effect on work"),
    DEGRADED(FaultImpact.NONE, "degraded"),
    NO_NEW_WORK(FaultImpact.NO_NEW_WORK, "it should take no new work"),
    REPEAT_REQUEST(FaultImpact.BROKEN, "requests have failed"),
    RESTART_WORKLOAD(FaultImpact.BROKEN, "restart its workloads"),
    RESET_WHEN_IDLE(FaultImpact.BROKEN, "reset the chip once it is idle"),
    RESET_NOW(FaultImpact.BROKEN, "reset the chip"),
    ISOLATE(FaultImpact.BROKEN, "have the chip looked at");

    private static final Map<Integer, FaultClass> LISTED = load();

    final FaultImpact impact;
    private final String advice;

    FaultClass(FaultImpact impact, String advice) {
        this.impact = impact;
        this.advice = advice;
    }

    /** An unlisted code is {@code ISOLATE} if its alarm is major or critical, and otherwise harmless. */
    static FaultClass of(int code, boolean severe) {
        return LISTED.getOrDefault(code, severe ? ISOLATE : HARMLESS);
    }

    public static boolean needsReset(int code) {
        return LISTED.get(code) == RESET_WHEN_IDLE || LISTED.get(code) == RESET_NOW;
    }

    String describe(int code) {
        return "fault %08X: %s".formatted(code, advice);
    }

    private static Map<Integer, FaultClass> load() {
        try (InputStream table = requireNonNull(FaultClass.class.getResourceAsStream("fault-codes.txt"))) {
            Map<Integer, FaultClass> listed = new HashMap<>();
            new String(table.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> line.split(" ", -1))
                    .forEach(words -> Stream.of(words)
                            .skip(1)
                            .forEach(code -> listed.put(Integer.parseUnsignedInt(code, 16), valueOf(words[0]))));
            return listed;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
