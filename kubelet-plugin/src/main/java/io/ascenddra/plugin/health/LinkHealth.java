package io.ascenddra.plugin.health;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.settings.Settings;
import io.ascenddra.hdk.Links;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tracks one link that is expected to be up. A degraded link still carries traffic, and counts as up. */
final class LinkHealth {
    private static final int ROCE_DOWN = 0x81078603;
    private static final int UB_DOWN = 0x81B18603;

    /** MindCluster's, for the network port. */
    private static final Duration ROCE_GRACE_PERIOD = Duration.ofSeconds(20);

    private static final int MAX_DROPS = 5;

    private final Links.Kind kind;
    private final List<Long> drops;
    private boolean down;
    private boolean broken;

    /** False after a start or a reset until the link is up, since it may come up later than its chip. */
    private boolean wasUp;

    /** When it last went down or came up. Null after a restart, which begins its grace or recovery period again. */
    private @Nullable Instant since;

    LinkHealth(Links.Kind kind) {
        this(new FaultHistory.Link(kind, false, false, List.of()));
    }

    LinkHealth(FaultHistory.Link stored) {
        kind = stored.kind();
        drops = new ArrayList<>(stored.drops());
        down = stored.down();
        broken = stored.broken();
    }

    void record(boolean isDown, Settings.Health settings, Instant now) {
        if (isDown && wasUp && !keepsDropping() && !isIgnored(settings)) {
            drops.removeIf(earlier -> earlier < now.minus(Recurrences.WINDOW).getEpochSecond());
            drops.add(now.getEpochSecond());
        }
        since = isDown == down ? requireNonNullElse(since, now) : now;
        down = isDown;
        wasUp = !isDown;
        Duration grace = kind == Links.Kind.ROCE ? ROCE_GRACE_PERIOD : Duration.ZERO;
        if (!now.isBefore(since.plus(down ? grace : Duration.ofSeconds(settings.recoverySeconds())))) {
            broken = down;
        }
    }

    Optional<String> whyBroken(Settings.Health settings) {
        if (isIgnored(settings) || !(broken || keepsDropping())) {
            return Optional.empty();
        }
        String name = kind == Links.Kind.ROCE ? "RoCE" : kind.name();
        return Optional.of("its %s link %s".formatted(name, keepsDropping() ? "keeps going down" : "is down"));
    }

    void recordReset() {
        wasUp = false;
    }

    void forgetDrops() {
        drops.clear();
    }

    FaultHistory.Link history() {
        return new FaultHistory.Link(kind, down, broken, drops);
    }

    private boolean keepsDropping() {
        return drops.size() >= MAX_DROPS;
    }

    private boolean isIgnored(Settings.Health settings) {
        return switch (kind) {
            case ROCE -> settings.ignores(ROCE_DOWN);
            case UB -> settings.ignores(UB_DOWN);
            case HCCS -> false;
        };
    }
}
