package io.ascenddra.plugin.metrics;

import io.ascenddra.api.device.DeviceType;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.plugin.ledger.Reservation;
import io.ascenddra.plugin.ledger.UsageRecord;
import io.ascenddra.plugin.shares.Refusal;
import io.ascenddra.plugin.shares.ShareFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a pod in an Event that its share refused something, and keeps the time for an alert. The time outlives the claim,
 * because a container that exits at once may never be scraped.
 */
final class RefusalReporter {
    private static final Logger LOG = LoggerFactory.getLogger(RefusalReporter.class);

    /** Frameworks flush their cache and retry, so a healthy share can be refused often. */
    private static final Duration BETWEEN_EVENTS = Duration.ofMinutes(5);

    private static final Duration KEPT = Duration.ofMinutes(15);

    private final Path stateDir;
    private final Consumer<EventSpec> events;
    private final InstantSource clock;
    private final Map<Path, Progress> progress = new ConcurrentHashMap<>();
    private final Map<Tenant, Instant> latest = new ConcurrentHashMap<>();

    record Tenant(String namespace, String pod, String claim, DeviceType type) {}

    /** Counts of refusals: at the latest sample, and at the latest Event. */
    private record Progress(long seen, long reported, Instant nextEvent) {}

    RefusalReporter(Path stateDir, Consumer<EventSpec> events, InstantSource clock) {
        this.stateDir = stateDir;
        this.events = events;
        this.clock = clock;
    }

    /** When each tenant was last refused, if that is recent. Any thread may call this. */
    Map<Tenant, Instant> recent() {
        forgetOld();
        return Map.copyOf(latest);
    }

    private void forgetOld() {
        latest.values().removeIf(clock.instant().minus(KEPT)::isAfter);
    }

    /** {@code ends} is whether the share's files are about to be removed. For each share, one thread at a time may call this. */
    void observe(Reservation share, long refusals, boolean ends) {
        if (refusals == 0) {
            return;
        }
        Path details = ShareFiles.refusalOf(stateDir, share.entry().uid(), share.index());
        // Keeps the next plugin from reporting them again. No container mounts it.
        Path marker = details.resolveSibling("refusals-reported");
        Progress before = progress.computeIfAbsent(marker, RefusalReporter::restored);
        Instant now = clock.instant();
        UsageRecord usage = share.entry().usage();
        if (refusals != before.seen) {
            forgetOld();
            DeviceType type = share.item().grant().borrows() ? DeviceType.SPARE : DeviceType.SHARE;
            latest.put(new Tenant(share.namespace(), usage.pod(), share.claim(), type), now);
        }
        if (refusals != before.reported && !usage.pod().isEmpty() && (ends || !now.isBefore(before.nextEvent))) {
            events.accept(EventSpec.warning(
                    share.entry().pod(), "NpuAllocationRefused", message(share, Refusal.read(details), refusals)));
            progress.put(marker, new Progress(refusals, refusals, now.plus(BETWEEN_EVENTS)));
            save(marker, refusals);
        } else {
            progress.put(marker, new Progress(refusals, before.reported, before.nextEvent));
        }
        if (ends) {
            progress.remove(marker);
        }
    }

    private static String message(Reservation share, Optional<Refusal> refusal, long count) {
        return "%s, chip %d: %s (refusals so far: %d)"
                .formatted(
                        share.entry().holder(),
                        share.item().grant().chip(),
                        refusal.map(Refusal::describe)
                                .orElse(
                                        "an allocation or a process was refused; the memory quota is %s, and the container's log has the request"
                                                .formatted(share.resources().memory())),
                        count);
    }

    private static Progress restored(Path marker) {
        try {
            long count = Long.parseLong(Files.readString(marker));
            return new Progress(count, count, Instant.MIN);
        } catch (IOException | NumberFormatException e) {
            return new Progress(0, 0, Instant.MIN);
        }
    }

    private static void save(Path marker, long count) {
        try {
            Files.writeString(marker, Long.toString(count));
        } catch (IOException e) {
            LOG.warn("cannot write {}, so an Event may be repeated: {}", marker, e.toString());
        }
    }
}
