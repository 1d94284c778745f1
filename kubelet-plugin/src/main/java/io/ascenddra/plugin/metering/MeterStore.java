package io.ascenddra.plugin.metering;

import java.io.IOException;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The meter's state in memory and on disk. Only what has been saved is published, so a crash takes nothing back. */
final class MeterStore {
    private static final Logger LOG = LoggerFactory.getLogger(MeterStore.class);

    private final MeterFile file;
    private final Function<TotalsV1, MeterState> migration;
    private final Function<Boolean, MeterState> beginning;
    private @Nullable MeterState current;
    private volatile @Nullable MeterState saved;
    private boolean failing;

    /** The function {@code beginning} makes a new state, and is told whether a file was there but could not be used */
    MeterStore(MeterFile file, Function<TotalsV1, MeterState> migration, Function<Boolean, MeterState> beginning) {
        this.file = file;
        this.migration = migration;
        this.beginning = beginning;
    }

    /** Never waits for the disk. */
    Optional<MeterState> saved() {
        return Optional.ofNullable(saved);
    }

    /** Reads the file on first use. Empty while that fails. */
    synchronized Optional<MeterState> current() {
        try {
            if (current == null) {
                current = file.exists()
                        ? file.read(migration).orElseGet(() -> beginning.apply(true))
                        : beginning.apply(false);
            }
        } catch (IOException e) {
            report(e);
        }
        return Optional.ofNullable(current);
    }

    synchronized void update(UnaryOperator<MeterState> change) {
        current().ifPresent(state -> current = change.apply(state));
    }

    /** Never fails, so that a full disk cannot block an unprepare. The state then stays in memory. */
    synchronized void save() {
        try {
            if (current != null && !current.equals(saved)) {
                file.write(current);
                saved = current;
                failing = false;
            }
        } catch (IOException e) {
            report(e);
        }
    }

    private void report(IOException e) {
        if (!failing) {
            LOG.warn("cannot use {}, will retry: {}", file.file(), e.toString());
        }
        failing = true;
    }
}
