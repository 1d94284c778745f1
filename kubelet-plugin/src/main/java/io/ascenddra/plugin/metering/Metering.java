package io.ascenddra.plugin.metering;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.plugin.ledger.Ledger;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Wires the meter to the ledger, and runs its control loops. */
public final class Metering {
    private final Meter meter;

    public Metering(
            String node,
            String pod,
            Settings settings,
            KubernetesClient client,
            Ledger ledger,
            Supplier<List<Chip>> chips) {
        meter = Meter.on(ledger, Path.of(settings.stateDir()), InstantSource.system());
    }

    public Meter meter() {
        return meter;
    }

    public void start(Function<String, ControlLoop> newLoop) {
        newLoop.apply("meter").start(Duration.ofSeconds(5), meter::saveIfDue);
    }
}
