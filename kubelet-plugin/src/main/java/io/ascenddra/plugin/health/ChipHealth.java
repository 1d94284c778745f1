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
import org.jspecify.annotations.Nullable;

/** How one chip is. A fault counts at once, and goes only when the chip has since been seen well for a while. */
final class ChipHealth {
    private static final int LINK_DOWN = 0x81078603;
    private static final Duration LINK_PATIENCE = Duration.ofSeconds(20);

    /** A reset clears it, but a chip that has it this often will have it again. */
    private static final int RECURRING = 0x80E18005;

    private static final int TOO_OFTEN = 3;
    private static final Duration RECURRENCE_WINDOW = Duration.ofDays(1);

    private final Settings.Health settings;
    private final Map<FaultImpact, Spell> spells = new EnumMap<>(FaultImpact.class);
    private final Deque<Instant> recurrences = new ArrayDeque<>();
    private final Set<Integer> heardAsMild = new HashSet<>();

    /** Null while it never was: many servers have ports with no cable. */
    private @Nullable Instant linkLastUp;

    private record Spell(String reason, Instant since, Instant lastSeen) {}

    ChipHealth(Settings.Health settings) {
        this.settings = settings;
    }

    synchronized void polled(Hdk.Health level, List<Integer> codes, Instant now) {
        Instant longAgo = now.minusSeconds(settings.recoverySeconds());
        spells.values().removeIf(spell -> !spell.lastSeen().isAfter(longAgo));
        // A poll gives only the chip's worst alarm, which may be another code's.
        IntPredicate severe = code -> level.isSevere() && (codes.size() == 1 || !heardAsMild.contains(code));
        codes.stream()
                .sorted(comparing(code -> FaultClass.of(code, severe.test(code))))
                .forEach(code -> saw(code, severe.test(code), now));
        if (level == Hdk.Health.ABSENT) {
            note(FaultImpact.BROKEN, "the chip is gone", now);
        } else if (level.isSevere() && codes.isEmpty()) {
            note(FaultImpact.BROKEN, "the chip has a major or critical alarm", now);
        }
        watchLink(codes.contains(LINK_DOWN) && !settings.ignores(LINK_DOWN), now);
        if (recurrences.size() >= TOO_OFTEN) {
            note(
                    FaultImpact.NO_NEW_WORK,
                    "fault %08X keeps coming; restart the plugin to clear".formatted(RECURRING),
                    now);
        }
    }

    synchronized void didNotAnswer(String reason, Instant now) {
        note(FaultImpact.NO_NEW_WORK, reason, now);
    }

    synchronized void heard(Hdk.Fault fault, Instant now) {
        saw(fault.code(), fault.severe(), now);
        if (fault.severe()) {
            heardAsMild.remove(fault.code());
        } else {
            heardAsMild.add(fault.code());
        }
        if (fault.code() == RECURRING && !settings.ignores(RECURRING) && recurrences.size() < TOO_OFTEN) {
            recurrences.removeIf(earlier -> earlier.isBefore(now.minus(RECURRENCE_WINDOW)));
            recurrences.add(now);
        }
    }

    synchronized Chip applyTo(Chip chip) {
        Spell broken = spells.get(FaultImpact.BROKEN);
        if (broken != null) {
            return chip.withFault(
                    broken.reason(),
                    broken.since().truncatedTo(ChronoUnit.SECONDS).toString());
        }
        Spell ailing = spells.get(FaultImpact.NO_NEW_WORK);
        return ailing == null ? chip : chip.withFault(ailing.reason());
    }

    private void watchLink(boolean down, Instant now) {
        if (!down) {
            linkLastUp = now;
        } else if (linkLastUp != null && now.isAfter(linkLastUp.plus(LINK_PATIENCE))) {
            note(FaultImpact.NO_NEW_WORK, "fault %08X: its network link is down".formatted(LINK_DOWN), now);
        }
    }

    private void saw(int code, boolean severe, Instant now) {
        FaultClass rating = FaultClass.of(code, severe);
        if (rating.harm != FaultImpact.NONE && !settings.ignores(code)) {
            note(rating.harm, rating.describe(code), now);
        }
    }

    private void note(FaultImpact harm, String reason, Instant now) {
        spells.merge(harm, new Spell(reason, now, now), (old, next) -> new Spell(reason, old.since(), now));
    }
}
