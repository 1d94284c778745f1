package io.ascenddra.plugin;

import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.ControlLoop;
import java.time.Duration;
import java.util.function.Supplier;

/** Creates the plugin's control loops, with a stall limit that no single slow step can reach. */
record ControlLoops(Supplier<Settings.Health> health) {
    /**
     * Longer than creating the 32 vNPUs that a claim can have (about 5 minutes).
     */
    private static final Duration LONGEST_STEP = Duration.ofMinutes(10);

    /** A hung HDK call is left to the watchdog, which restarts the plugin after twice {@code hangSeconds}. */
    ControlLoop create(String name) {
        return new ControlLoop(
                name, () -> LONGEST_STEP.plusSeconds(2L * health.get().hangSeconds()));
    }
}
