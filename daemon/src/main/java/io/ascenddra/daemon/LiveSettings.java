package io.ascenddra.daemon;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The settings that a program started with, and the health settings and prices of their file's last valid version. */
public final class LiveSettings implements Supplier<Settings> {
    static final Duration PERIOD = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(LiveSettings.class);

    private final Path file;
    private final List<Runnable> changeListeners = new ArrayList<>();
    private final List<Consumer<Problem>> problemListeners = new ArrayList<>();
    private volatile Settings current;
    private String version;
    private Optional<Problem> problem = Optional.empty();

    /** {@code reason} is that of an Event. */
    public record Problem(String reason, String message) {}

    /** Refuses invalid settings, unless only their prices are. */
    LiveSettings(Path file) {
        this.file = file;
        version = readVersion();
        SettingsFile.Usable usable = SettingsFile.readUsable(file);
        current = usable.settings();
        usable.priceError()
                .ifPresent(error -> report(
                        new Problem("InvalidPrices", "running with no prices; correct settings.prices: " + error)));
    }

    @Override
    public Settings get() {
        return current;
    }

    public Settings.Health health() {
        return current.health();
    }

    public synchronized void onChange(Runnable listener) {
        changeListeners.add(listener);
    }

    /** The listener also gets a problem that the file has now. */
    public synchronized void onProblem(Consumer<Problem> listener) {
        problemListeners.add(listener);
        problem.ifPresent(listener);
    }

    synchronized void refresh() {
        String found = readVersion();
        if (found.equals(version)) {
            return;
        }
        version = found;
        try {
            Settings read = SettingsFile.read(file);
            Settings next = current.following(read);
            problem = Optional.empty();
            if (!next.equals(current)) {
                current = next;
                LOG.info("applied the changed health settings and prices");
                changeListeners.forEach(Runnable::run);
            }
            if (!next.equals(read)) {
                LOG.info("settings other than health and prices have changed; they apply after a restart");
            }
        } catch (RefusedException e) {
            report(new Problem(
                    "InvalidSettings", "keeping the previous settings; correct the new ones: " + e.getMessage()));
        }
    }

    private void report(Problem found) {
        LOG.error("{}", found.message());
        problem = Optional.of(found);
        problemListeners.forEach(listener -> listener.accept(found));
    }

    /** The kubelet writes each version of a ConfigMap to a new folder. Reading the file reports why this failed. */
    private String readVersion() {
        try {
            return file.toRealPath() + " " + Files.getLastModifiedTime(file) + " " + Files.size(file);
        } catch (IOException e) {
            return e.toString();
        }
    }
}
