package io.ascenddra.plugin.health;

import static java.util.Comparator.comparing;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.hdk.Hdk;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one chip's health. A fault makes the chip unhealthy at once. The chip recovers when the fault has not been
 * seen for {@code recoverySeconds}.
 */
final class ChipHealth {
    private static final int LINK_DOWN = 0x81078603;
    private static final Duration LINK_GRACE_PERIOD = Duration.ofSeconds(20);

    /** A reset clears this fault, but a chip on which it recurs is likely to fail again. */
    private static final int RECURRING_CODE = 0x80E18005;

    private static final int MAX_RECURRENCES = 3;
    private static final Duration RECURRENCE_WINDOW = Duration.ofDays(1);

    private final Supplier<Settings.Health> settings;
    private final Map<FaultImpact, ActiveFault> activeFaults = new EnumMap<>(FaultImpact.class);
    private final Deque<Instant> recurrences = new ArrayDeque<>();
    private final Set<Integer> minorCodes = new HashSet<>();

    /** Null if the link has never been up. That is not a fault, because many servers have uncabled ports. */
    private @Nullable Instant linkLastUp;

    private record ActiveFault(String reason, Instant since, Instant lastSeen) {}

    ChipHealth(Supplier<Settings.Health> settings) {
        this.settings = settings;
    }

    synchronized void recordPoll(Hdk.Health level, List<Integer> codes, Instant now) {
        Instant recoveredBefore = now.minusSeconds(settings.get().recoverySeconds());
        activeFaults.values().removeIf(fault -> !fault.lastSeen().isAfter(recoveredBefore));
        // A poll returns only the chip's highest alarm level, which may belong to another code.
        IntPredicate severe = code -> level.isSevere() && (codes.size() == 1 || !minorCodes.contains(code));
        codes.stream()
                .sorted(comparing(code -> FaultClass.of(code, severe.test(code))))
                .forEach(code -> recordCode(code, severe.test(code), now));
        if (level == Hdk.Health.ABSENT) {
            recordFault(FaultImpact.BROKEN, "the chip is gone", now);
        } else if (level.isSevere() && codes.isEmpty()) {
            recordFault(FaultImpact.BROKEN, "the chip has a major or critical alarm", now);
        }
        checkLink(codes.contains(LINK_DOWN) && !settings.get().ignores(LINK_DOWN), now);
        if (recurrences.size() >= MAX_RECURRENCES && !settings.get().ignores(RECURRING_CODE)) {
            recordFault(
                    FaultImpact.NO_NEW_WORK,
                    "fault %08X keeps coming; restart the plugin to clear".formatted(RECURRING_CODE),
                    now);
        }
    }

    synchronized void recordPollFailure(String reason, Instant now) {
        recordFault(FaultImpact.NO_NEW_WORK, reason, now);
    }

    synchronized void recordEvent(Hdk.Fault fault, Instant now) {
        recordCode(fault.code(), fault.severe(), now);
        if (fault.severe()) {
            minorCodes.remove(fault.code());
        } else {
            minorCodes.add(fault.code());
        }
        if (fault.code() == RECURRING_CODE
                && !settings.get().ignores(RECURRING_CODE)
                && recurrences.size() < MAX_RECURRENCES) {
            recurrences.removeIf(earlier -> earlier.isBefore(now.minus(RECURRENCE_WINDOW)));
            recurrences.add(now);
        }
    }

    synchronized Chip applyTo(Chip chip) {
        ActiveFault broken = activeFaults.get(FaultImpact.BROKEN);
        if (broken != null) {
            return chip.withFault(
                    broken.reason(),
                    broken.since().truncatedTo(ChronoUnit.SECONDS).toString());
        }
        ActiveFault noNewWork = activeFaults.get(FaultImpact.NO_NEW_WORK);
        return noNewWork == null ? chip : chip.withFault(noNewWork.reason());
    }

    private void checkLink(boolean down, Instant now) {
        if (!down) {
            linkLastUp = now;
        } else if (linkLastUp != null && now.isAfter(linkLastUp.plus(LINK_GRACE_PERIOD))) {
            recordFault(FaultImpact.NO_NEW_WORK, "fault %08X: its network link is down".formatted(LINK_DOWN), now);
        }
    }

    private void recordCode(int code, boolean severe, Instant now) {
        FaultClass faultClass = FaultClass.of(code, severe);
        if (faultClass.impact != FaultImpact.NONE && !settings.get().ignores(code)) {
            recordFault(faultClass.impact, faultClass.describe(code), now);
        }
    }

    private void recordFault(FaultImpact impact, String reason, Instant now) {
        activeFaults.merge(
                impact, new ActiveFault(reason, now, now), (old, next) -> new ActiveFault(reason, old.since(), now));
    }
}
