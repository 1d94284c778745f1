package io.ascenddra.plugin.health;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Restarts the plugin when an HDK call hangs. A call cannot be cancelled, and it blocks all later calls. */
public final class Watchdog {
    public static final Duration PERIOD = Duration.ofMillis(500);

    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);

    private final Supplier<Duration> limit;
    private final Runnable onChange;
    private final Runnable restart;
    private volatile boolean hanging;

    public Watchdog(Supplier<Duration> limit, Runnable onChange, Runnable restart) {
        this.limit = limit;
        this.onChange = onChange;
        this.restart = restart;
    }

    public void check(Duration timeInCall) {
        if (hanging != (timeInCall.compareTo(limit.get()) >= 0)) {
            hanging = !hanging;
            LOG.warn("{}", stopReason().orElse("the call to the Ascend driver has returned"));
            onChange.run();
        }
        if (timeInCall.compareTo(limit.get().multipliedBy(2)) >= 0) {
            LOG.error("a call to the Ascend driver has hung for {} s; restarting", timeInCall.toSeconds());
            restart.run();
        }
    }

    public Optional<String> stopReason() {
        return hanging
                ? Optional.of(
                        "a call to the Ascend driver has hung for over %d s; the plugin restarts unless it returns"
                                .formatted(limit.get().toSeconds()))
                : Optional.empty();
    }
}
