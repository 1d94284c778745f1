package io.ascenddra.plugin.metering;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Billing;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.plugin.ledger.Ledger;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the meter to the ledger and the API server, and runs its control loops. */
public final class Metering {
    private static final Logger LOG = LoggerFactory.getLogger(Metering.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration LAST_UPLOAD = Duration.ofSeconds(3);

    private final NodeViewCache views;
    private final Meter meter;
    private final RecordUploader uploader;

    public Metering(
            String node,
            String pod,
            Settings settings,
            KubernetesClient client,
            Ledger ledger,
            Supplier<List<Chip>> chips) {
        InstantSource clock = InstantSource.system();
        Billing billing = settings.billing();
        views = new NodeViewCache(
                new NodeViewReader(client, node, pod, billing), task -> new Thread(task, "pods").start(), clock);
        meter = new Meter(
                new Meter.Subject(node, pod, ledger, chips), billing, Path.of(settings.stateDir()), views, clock);
        uploader = new RecordUploader(node, billing, meter.store(), new ApiNodeRecords(client, node), clock);
    }

    public Meter meter() {
        return meter;
    }

    public void start(Function<String, ControlLoop> newLoop) {
        newLoop.apply("meter").start(PERIOD, meter::count);
        newLoop.apply("usage").start(PERIOD, () -> {
            NodeView view = views.latest();
            uploader.uploadIfDue(view != null && view.cordoned());
        });
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
    }

    /** The node may never come back. The wait is short, since no claim can be prepared until the next plugin runs. */
    private void stop() {
        try {
            CompletableFuture.runAsync(() -> {
                        meter.countAndSave();
                        uploader.uploadAll();
                    })
                    .orTimeout(LAST_UPLOAD.toSeconds(), TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException e) {
            LOG.warn("the next start will store the latest usage: {}", e.getMessage());
        }
    }
}
