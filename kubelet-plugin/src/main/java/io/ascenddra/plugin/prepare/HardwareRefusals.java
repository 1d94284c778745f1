package io.ascenddra.plugin.prepare;

import com.google.common.collect.Comparators;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.Chip;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Withholds a kind of device on a chip whose hardware keeps refusing to prepare it. Only a prepare can show that the
 * cause is gone, so the devices return after a pause, which doubles each time that they are refused again.
 */
public final class HardwareRefusals {
    /** Several pods can fail within one short disturbance. The kubelet repeats a prepare within 90 s. */
    private static final Duration LASTING = Duration.ofSeconds(30);

    private static final Duration FIRST_PAUSE = Duration.ofMinutes(10);
    private static final Duration LONGEST_PAUSE = Duration.ofHours(24);

    private final Ledger ledger;
    private final InstantSource clock;
    private final Map<Key, History> histories = new ConcurrentHashMap<>();

    private enum Kind {
        CARD,
        PARTITION,
        SHARE
    }

    private record Key(int chip, Kind kind) {
        static Key of(Grant grant) {
            Kind other = grant instanceof Grant.Share ? Kind.SHARE : Kind.CARD;
            return new Key(grant.chip(), grant instanceof Grant.Partition ? Kind.PARTITION : other);
        }
    }

    /** The refusals since the last success. {@code pause} is zero until they count as lasting. */
    private record History(String why, Instant first, Instant last, Duration pause) {
        boolean withholdsAt(Instant now) {
            return !pause.isZero() && now.isBefore(last.plus(pause));
        }
    }

    HardwareRefusals(Ledger ledger, InstantSource clock) {
        this.ledger = ledger;
        this.clock = clock;
    }

    /** Runs a step that sets up the grant's hardware, and records its failure before passing that on. */
    void watch(Grant grant, Runnable step) {
        try {
            step.run();
        } catch (HdkException | RefusedException e) {
            boolean certain = e instanceof HdkException failure
                    && (failure.code() == HdkException.NOT_SUPPORTED || failure.code() == HdkException.NOT_PERMITTED);
            if (!concernsOnlyTheClaim(grant) && !isPrepared(grant)) {
                histories.compute(
                        Key.of(grant), (key, before) -> next(before, String.valueOf(e.getMessage()), certain));
            }
            throw e;
        }
    }

    /** The card may still serve an ordinary claim. */
    private static boolean concernsOnlyTheClaim(Grant grant) {
        return grant instanceof Grant.AdminAccess || (grant instanceof Grant.Card card && card.shared());
    }

    /** A prepared claim is set up again every few seconds after a boot, until its chip is ready. No pod can be moved for that. */
    private boolean isPrepared(Grant grant) {
        return ledger.entries().stream()
                .anyMatch(entry -> entry.prepareCount() > 0 && entry.grants().contains(grant));
    }

    private History next(@Nullable History before, String why, boolean certain) {
        Instant now = clock.instant();
        if (before == null
                || (before.pause().isZero() && now.isAfter(before.last().plus(FIRST_PAUSE)))) {
            return new History(why, now, now, certain ? FIRST_PAUSE : Duration.ZERO);
        }
        Duration pause = before.pause();
        if (pause.isZero()) {
            pause = certain || !now.isBefore(before.first().plus(LASTING)) ? FIRST_PAUSE : Duration.ZERO;
        } else if (!before.withholdsAt(now)) {
            pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
        }
        return new History(why, before.first(), now, pause);
    }

    void prepared(List<Grant> grants) {
        grants.stream()
                .filter(grant -> !(grant instanceof Grant.AdminAccess))
                .map(Key::of)
                .forEach(histories::remove);
    }

    /** A chip that cannot be a card is reported as faulty, which withholds all its devices. */
    public Chip applyTo(Chip chip) {
        Chip marked =
                why(chip.index(), Kind.PARTITION).map(chip::withCannotSplit).orElse(chip);
        marked = why(chip.index(), Kind.SHARE).map(marked::withCannotShare).orElse(marked);
        return why(chip.index(), Kind.CARD)
                .filter(why -> chip.fault() == null)
                .map(marked::withFault)
                .orElse(marked);
    }

    /** For the node's status. A faulty chip has its own Event. */
    public List<String> messages() {
        return histories.keySet().stream()
                .filter(key -> key.kind() != Kind.CARD)
                .flatMap(key -> why(key.chip(), key.kind()).stream()
                        .map(why -> "the %s of chip %d are withheld: %s"
                                .formatted(key.kind() == Kind.SHARE ? "shares" : "vNPUs", key.chip(), why)))
                .sorted()
                .toList();
    }

    private Optional<String> why(int chip, Kind kind) {
        return Optional.ofNullable(histories.get(new Key(chip, kind)))
                .filter(history -> history.withholdsAt(clock.instant()))
                .map(History::why);
    }
}
