package io.ascenddra.plugin.reset;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.api.node.Reset;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.health.FaultClass;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** Chooses the next chip for {@code health.autoReset}, and says once why a chip that needs a reset does not get one. */
final class AutoReset {
    /** Between two attempts on a chip. */
    private static final Duration PAUSE = Duration.ofMinutes(5);

    /** Between two checks of a chip that is in use, since a check can list every claim of the cluster. */
    private static final Duration RECHECK = Duration.ofSeconds(30);

    private final ResetLog log;
    private final ChipGroups groups;
    private final IdleCheck idle;
    private final Consumer<String> onPostponed;
    private final Map<Integer, Postponed> postponed = new HashMap<>();

    private record Postponed(String reason, Instant until) {}

    AutoReset(ResetLog log, ChipGroups groups, IdleCheck idle, Consumer<String> onPostponed) {
        this.log = log;
        this.groups = groups;
        this.idle = idle;
        this.onPostponed = onPostponed;
    }

    Optional<Reset> next(List<Chip> chips, Settings.Health settings, Map<String, String> labels, Instant now) {
        List<Integer> faulty = chips.stream()
                .filter(chip -> settings.autoReset() && chip.fault() != null && needsReset(chip, settings))
                .map(Chip::index)
                .toList();
        postponed.keySet().retainAll(faulty);
        for (int chip : faulty) {
            Postponed before = postponed.get(chip);
            if ((before != null && now.isBefore(before.until()))
                    || !resetsSince(chip, now.minus(PAUSE)).isEmpty()) {
                continue;
            }
            Reset intent = Reset.intent(
                    UUID.randomUUID().toString(), chip, groups.of(chip).orElseThrow(), true, now);
            Optional<String> obstacle = limitReached(intent, settings.autoResetsPerDay(), now)
                    .or(() -> cordoned(intent, labels))
                    .or(() -> idle.obstacleTo(intent));
            if (obstacle.isEmpty()) {
                return Optional.of(intent);
            }
            postponed.put(chip, new Postponed(obstacle.get(), now.plus(RECHECK)));
            if (before == null || !before.reason().equals(obstacle.get())) {
                onPostponed.accept(
                        "chip %d needs a reset of chips %s, but %s".formatted(chip, intent.chips(), obstacle.get()));
            }
        }
        return Optional.empty();
    }

    /** Asks the chip, because it stays unhealthy for {@code recoverySeconds} after its fault has ended. */
    private boolean needsReset(Chip chip, Settings.Health settings) {
        try {
            return idle.hardware().hdk().faultCodes(chip.index()).stream()
                    .anyMatch(code -> FaultClass.needsReset(code) && !settings.ignores(code));
        } catch (HdkException e) {
            return false;
        }
    }

    private Optional<String> limitReached(Reset intent, int limit, Instant now) {
        long attempts = resetsSince(intent.chip(), now.minus(ResetLog.ATTEMPT_WINDOW)).stream()
                .filter(reset -> reset.phase() != Reset.Phase.REFUSED)
                .count();
        return attempts < limit
                ? Optional.empty()
                : Optional.of(
                        "they have had %d automatic resets in 24 hours; have the chip looked at".formatted(attempts));
    }

    /** An operator may be examining a cordoned chip, and a reset would erase its state. */
    private static Optional<String> cordoned(Reset intent, Map<String, String> labels) {
        return intent.chips().stream()
                .filter(chip -> ChipLabels.whyWithheld(labels, chip).isPresent())
                .findFirst()
                .map("chip %d is cordoned; uncordon it, or run kubectl npu reset"::formatted);
    }

    private List<Reset> resetsSince(int chip, Instant start) {
        return log.resets().stream()
                .filter(reset -> reset.automatic()
                        && reset.chips().contains(chip)
                        && reset.sinceInstant().isAfter(start))
                .toList();
    }
}
