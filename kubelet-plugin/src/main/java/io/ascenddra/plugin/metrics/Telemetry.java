package io.ascenddra.plugin.metrics;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.hdk.Sensors;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.metering.Meter;
import io.ascenddra.service.Probes;
import io.ascenddra.service.Wakeup;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;

/** Samples the node in the background, and serves the result. */
public record Telemetry(
        String node, Path stateDir, Ledger ledger, Meter meter, Sensors sensors, Supplier<List<Chip>> chips) {
    private static final Duration PERIOD = Duration.ofSeconds(5);

    /** The HDK has a thread to itself, so that a call that hangs stops no other figure. */
    public void start(Probes probes) {
        Census census =
                new Census(ledger, chips, new ChipSampler(sensors, InstantSource.system()), new ShareSampler(stateDir));
        new Wakeup().drive("sensors", PERIOD, census::sampleChips);
        new Wakeup().drive("accounts", PERIOD, census::sampleShares);
        new Wakeup().drive("meter", PERIOD, meter::saveIfDue);
        CallMetrics.register();
        PrometheusRegistry.defaultRegistry.register(new NodeMetrics(node, census::take, meter::read));

        probes.serveJson(NodeUse.PATH, census::take);
    }
}
