package io.ascenddra.controller;

import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.cache.FeatureDetector;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.controller.collision.CollisionReconciler;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.controller.slices.PolicyParamsWriter;
import io.ascenddra.controller.slices.SlicePublisher;
import io.ascenddra.controller.slices.SliceReconciler;
import io.ascenddra.controller.translation.FleetView;
import io.ascenddra.controller.translation.TranslatedPodReconciler;
import io.ascenddra.controller.webhook.Webhooks;
import io.ascenddra.controller.webhook.tls.CertificateReconciler;
import io.ascenddra.controller.webhook.tls.TlsServer;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Daemon;
import io.ascenddra.daemon.HealthServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts the controller, which always answers admission, and steers while it is the leader. */
@Command(name = "dra-controller", description = "Decides what is on offer and publishes it as ResourceSlices.")
public final class Main extends Daemon {
    private static final Duration LONGEST_BREAK = Duration.ofMillis(250);

    @Option(names = "--namespace", required = true, paramLabel = "NAME", description = "The driver's namespace.")
    private String namespace;

    @Option(names = "--https-port", paramLabel = "PORT", description = "For the webhooks (default 8443).")
    private int httpsPort = 8443;

    @Option(names = "--scoring-port", paramLabel = "PORT", description = "For the schedulers' extender (default 8081).")
    private int scoringPort = 8081;

    public static void main(String[] arguments) {
        new Main().launch(arguments);
    }

    @Override
    protected int serve(Settings settings, KubernetesClient client, HealthServer probes) throws Exception {
        ControllerMetrics.register();
        SelectorEvaluator selectors = new SelectorEvaluator();
        ControlLoop wakeup = new ControlLoop("slices");
        ClusterCache inventory = new ClusterCache(client, settings, wakeup::signal);
        FeatureDetector probe = new FeatureDetector(client, settings);
        Teams teams = new Teams(settings, client, namespace, inventory, selectors);
        teams.serveScores(scoringPort);
        TlsServer.start(
                new InetSocketAddress(httpsPort),
                CertificateReconciler.keep(client, namespace),
                Webhooks.start(settings, client, new FleetView(inventory, probe), selectors, teams));
        probes.markReady();
        LeaderElection leadership = LeaderElection.await(client, namespace, pod);
        teams.keepQuotas();
        TranslatedPodReconciler.serve(client);

        SnapshotBuilder view = SnapshotBuilder.start(client, namespace, inventory, selectors, wakeup);
        SliceReconciler reconciler = new SliceReconciler(
                settings,
                selectors,
                view,
                probe,
                new PolicyParamsWriter(client, namespace),
                SlicePublisher.start(client, wakeup),
                new CollisionReconciler(client, view));
        wakeup.start(() -> {
            long began = System.nanoTime();
            Duration patience = leadership.whileLeading(reconciler::reconcile);
            // In a burst there is always news, and rounds without a break would take the webhooks' processor time.
            TimeUnit.NANOSECONDS.sleep(Math.min(4 * (System.nanoTime() - began), LONGEST_BREAK.toNanos()));
            return patience;
        });
        Thread.currentThread().join();
        return 0;
    }
}
