package io.ascenddra.plugin.metering;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.plugin.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accumulates the cores and memory that the ledger's claims reserve over time. The totals are saved before an entry is
 * removed, and the rest can be recomputed from the entries, so a crash loses nothing. Scrapes never wait for the disk.
 */
public final class Meter {
    private static final Logger LOG = LoggerFactory.getLogger(Meter.class);
    /** Periodic saves matter only for a rebuilt entry, which has lost its start time. */
    private static final Duration SAVE_EVERY = Duration.ofMinutes(1);

    private final Ledger ledger;
    private final TotalsFile file;
    private final InstantSource clock;
    private final long started;
    private final Object saving = new Object();
    private @Nullable Totals totals;
    private volatile @Nullable Totals saved;
    private long savedAt;
    private boolean failing;

    private Meter(Ledger ledger, Path stateDir, InstantSource clock) {
        this.ledger = ledger;
        this.file = new TotalsFile(stateDir.resolve("meter.json"));
        this.clock = clock;
        started = clock.millis();
    }

    /** Does not read the file yet, so that it does not delay the plugin's start. */
    public static Meter on(Ledger ledger, Path stateDir, InstantSource clock) {
        Meter meter = new Meter(ledger, stateDir, clock);
        ledger.onRelease(entry -> meter.save(true));
        return meter;
    }

    /** Returns only saved series. After a crash, an unsaved series could get a new start time and be counted twice. */
    public List<Totals.Series> read() {
        Totals stored = saved;
        return stored == null
                ? List.of()
                : count(stored).series().stream()
                        .filter(series -> has(stored, series))
                        .toList();
    }

    public void saveIfDue() {
        save(false);
    }

    /** Never fails for a write error, so that a full disk cannot block an unprepare. The totals then stay in memory. */
    private void save(boolean now) {
        synchronized (saving) {
            try {
                if (saved == null) {
                    saved = file.read().orElse(null);
                }
                Totals stored = saved;
                Totals counted = count(requireNonNullElse(stored, Totals.beginningAt(started)));
                if (stored == null || (!counted.equals(stored) && (now || isDue(counted, stored)))) {
                    file.write(counted);
                    saved = counted;
                    savedAt = clock.millis();
                }
                failing = false;
            } catch (IOException e) {
                if (!failing) {
                    LOG.warn("cannot save the metering totals, will retry: {}", e.toString());
                }
                failing = true;
            }
        }
    }

    private boolean isDue(Totals counted, Totals stored) {
        return failing
                || clock.millis() - savedAt >= SAVE_EVERY.toMillis()
                || !counted.series().stream().allMatch(series -> has(stored, series));
    }

    private synchronized Totals count(Totals initial) {
        totals = requireNonNullElse(totals, initial).countedTo(clock.millis(), ledger.entries());
        return totals;
    }

    private static boolean has(Totals totals, Totals.Series series) {
        return totals.series().stream().anyMatch(series::isSameAs);
    }
}
