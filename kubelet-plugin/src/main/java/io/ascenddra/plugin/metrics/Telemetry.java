package io.ascenddra.plugin.metrics;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.HealthServer;
import io.ascenddra.hdk.Sensors;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.metering.Meter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Samples the node in the background, and serves the result. */
public record Telemetry(
        String node, Ledger ledger, Meter meter, Sensors sensors, Supplier<List<Chip>> chips, ShareSampler shares) {
    private static final Duration PERIOD = Duration.ofSeconds(5);

    /** The sensors have their own loop, so that a hung HDK call does not stop the other metrics. */
    public void start(HealthServer healthServer, Function<String, ControlLoop> newLoop) {
        ControlLoop sensorsLoop = newLoop.apply("sensors");
        UsageCollector collector = new UsageCollector(
                ledger, chips, new ChipSampler(sensors, InstantSource.system(), sensorsLoop::reportProgress), shares);
        sensorsLoop.start(PERIOD, collector::sampleChips);
        newLoop.apply("accounts").start(PERIOD, collector::sampleShares);
        CallMetrics.register();
        PrometheusRegistry.defaultRegistry.register(
                new NodeMetrics(node, collector::collect, meter::read, shares::recentRefusals));

        healthServer.serveJson(NodeUse.PATH, collector::collect);
    }
}
