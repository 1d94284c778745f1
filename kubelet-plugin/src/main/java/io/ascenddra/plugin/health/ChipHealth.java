package io.ascenddra.plugin.health;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.Links;
import io.ascenddra.hdk.Sensors;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one chip's health. A fault makes the chip unhealthy at once. The chip recovers when the fault has not been
 * seen for {@code recoverySeconds}, unless the fault keeps coming.
 */
final class ChipHealth {
    private static final int HBM_DOUBLE_BIT_ERROR = 0x80E01801;
    private static final String HOW_TO_CLEAR = "; kubectl npu uncordon clears it";

    /** A port reads as up until the chip raises its fault, which an uncabled one may do only some time after a boot. */
    private static final Duration ROCE_UP_TO_COUNT_AS_CABLED = Duration.ofMinutes(1);

    private final Supplier<Settings.Health> settings;
    private final String uuid;
    private final Map<FaultImpact, ActiveFault> activeFaults = new EnumMap<>(FaultImpact.class);
    private final Set<Integer> minorCodes = new HashSet<>();
    private final Recurrences recurrences;

    /** Those that are expected to be up. */
    private final Map<Links.Kind, LinkHealth> links = new EnumMap<>(Links.Kind.class);

    private @Nullable Instant roceUpSince;
    private long doubleBitErrors;

    /** The chip may have been isolated, so it is withheld. */
    private boolean historyLost;

    /** Null while the history is lost and the Node unread: an old annotation must not count as a new request. */
    private @Nullable String clearance;

    private record ActiveFault(String reason, Instant since, Instant lastSeen) {}

    /** {@code stored} is null if the history cannot be read. */
    ChipHealth(Supplier<Settings.Health> settings, String uuid, @Nullable FaultHistory stored) {
        this.settings = settings;
        this.uuid = uuid;
        FaultHistory history = requireNonNullElse(stored, FaultHistory.empty(uuid));
        historyLost = stored == null;
        clearance = historyLost ? null : history.clearance();
        recurrences = new Recurrences(history);
        history.links().forEach(link -> links.put(link.kind(), new LinkHealth(link)));
        doubleBitErrors = history.doubleBitErrors();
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
        recurrences.recordPoll(
                codes.stream()
                        .distinct()
                        .filter(code -> !settings.get().ignores(code))
                        .collect(toMap(code -> code, code -> FaultClass.of(code, severe.test(code)))),
                now);
    }

    /**
     * A link that has never been up is not broken, because many servers have uncabled ports. A server's own links are
     * all cabled or none is, so for those it is enough that the link is {@code upOnAnyChip}.
     */
    synchronized void recordLinks(List<Links.Status> found, Set<Links.Kind> upOnAnyChip, Instant now) {
        for (Links.Status link : found) {
            boolean down = link.state() == Links.State.DOWN;
            boolean cabled = !down || upOnAnyChip.contains(link.kind());
            if (link.kind() == Links.Kind.ROCE) {
                roceUpSince = down ? null : requireNonNullElse(roceUpSince, now);
                cabled = roceUpSince != null && !now.isBefore(roceUpSince.plus(ROCE_UP_TO_COUNT_AS_CABLED));
            }
            if (cabled || links.containsKey(link.kind())) {
                links.computeIfAbsent(link.kind(), LinkHealth::new).record(down, settings.get(), now);
            }
        }
    }

    /** A link that is down at its next reading has not dropped. */
    synchronized void recordReset() {
        roceUpSince = null;
        links.values().forEach(LinkHealth::recordReset);
    }

    /** The lifetime count also shows an error whose fault came and went while no plugin ran. */
    synchronized void recordEcc(Sensors.Ecc ecc, Instant now) {
        if (doubleBitErrors >= 0
                && ecc.lifetimeDoubleBit() > doubleBitErrors
                && !settings.get().ignores(HBM_DOUBLE_BIT_ERROR)) {
            recordFault(FaultImpact.NO_NEW_WORK, "its HBM had a double-bit error", now);
            recurrences.record(
                    HBM_DOUBLE_BIT_ERROR,
                    FaultClass.of(HBM_DOUBLE_BIT_ERROR, true),
                    Recurrences.Source.ECC_COUNTER,
                    now);
        }
        doubleBitErrors = ecc.lifetimeDoubleBit();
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
        if (!settings.get().ignores(fault.code())) {
            recurrences.record(
                    fault.code(), FaultClass.of(fault.code(), fault.severe()), Recurrences.Source.EVENT, now);
        }
    }

    /** Takes the annotation's value, or an empty one if there is none. Returns whether that cleared the history. */
    synchronized boolean recordClearance(String value) {
        boolean isNew = clearance != null && !value.isEmpty() && !value.equals(clearance);
        clearance = value;
        if (isNew) {
            historyLost = false;
            recurrences.clear();
            links.values().forEach(LinkHealth::forgetDrops);
            // The port may have been uncabled on purpose.
            links.remove(Links.Kind.ROCE);
        }
        return isNew;
    }

    synchronized Chip applyTo(Chip discovered) {
        Chip chip = discovered.withBrokenLink(links.values().stream()
                .flatMap(link -> link.whyBroken(settings.get()).stream())
                .findFirst()
                .orElse(null));
        ActiveFault broken = activeFaults.get(FaultImpact.BROKEN);
        if (broken != null) {
            return chip.withFault(
                    broken.reason(),
                    broken.since().truncatedTo(ChronoUnit.SECONDS).toString());
        }
        return whyIsolated()
                .or(() -> Optional.ofNullable(activeFaults.get(FaultImpact.NO_NEW_WORK))
                        .map(ActiveFault::reason))
                .map(chip::withFault)
                .orElse(chip);
    }

    /** Why the chip is withheld until an operator clears its history. */
    synchronized Optional<String> whyIsolated() {
        return historyLost
                ? Optional.of("its fault history is unreadable" + HOW_TO_CLEAR)
                : recurrences
                        .isolatingCode(settings.get()::ignores)
                        .map(code -> "fault " + code + " keeps coming" + HOW_TO_CLEAR);
    }

    /** Empty while it is lost. */
    synchronized Optional<FaultHistory> history() {
        return historyLost
                ? Optional.empty()
                : Optional.of(new FaultHistory(
                        uuid,
                        requireNonNull(clearance),
                        recurrences.isolatedBy(),
                        recurrences.active(),
                        recurrences.occurrences(),
                        links.values().stream().map(LinkHealth::history).toList(),
                        doubleBitErrors));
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
