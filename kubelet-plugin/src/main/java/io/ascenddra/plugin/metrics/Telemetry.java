package io.ascenddra.plugin.metrics;

import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.HealthServer;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.plugin.health.Monitor;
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
        String node,
        Settings settings,
        Ledger ledger,
        Meter meter,
        Hdk hdk,
        Monitor monitor,
        ShareSampler shares,
        Supplier<List<SpareOffer>> offers) {
    private static final Duration PERIOD = Duration.ofSeconds(5);

    /** The sensors have their own loop, so that a hung HDK call does not stop the other metrics. */
    public void start(HealthServer healthServer, Function<String, ControlLoop> newLoop) {
        ControlLoop sensorsLoop = newLoop.apply("sensors");
        UsageCollector collector = new UsageCollector(
                ledger,
                monitor::chips,
                chip -> settings.coresOnOffer(node, chip),
                new ChipSampler(hdk.sensors(), InstantSource.system(), sensorsLoop::reportProgress),
                shares);
        sensorsLoop.start(PERIOD, collector::sampleChips);
        newLoop.apply("accounts").start(PERIOD, collector::sampleShares);
        LinkSampler links = new LinkSampler(hdk, monitor::chips, InstantSource.system());
        links.start(newLoop);
        CallMetrics.register();
        PrometheusRegistry.defaultRegistry.register(new LinkMetrics(node, monitor::chips, monitor::isIsolated, links));
        PrometheusRegistry.defaultRegistry.register(
                new NodeMetrics(node, collector::collect, meter::read, shares::recentRefusals, offers));

        healthServer.serveJson(NodeUse.PATH, collector::collect);
    }
}
