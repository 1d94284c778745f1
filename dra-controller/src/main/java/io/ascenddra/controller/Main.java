package io.ascenddra.controller;

import io.ascenddra.api.selectors.Selectors;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cluster.AbilityProbe;
import io.ascenddra.controller.cluster.ClusterView;
import io.ascenddra.controller.cluster.Inventory;
import io.ascenddra.controller.https.Certificates;
import io.ascenddra.controller.https.TlsServer;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.controller.publish.ClusterFacts;
import io.ascenddra.controller.publish.SlicePublisher;
import io.ascenddra.controller.translation.FleetView;
import io.ascenddra.controller.translation.TranslatedPods;
import io.ascenddra.service.Probes;
import io.ascenddra.service.Service;
import io.ascenddra.service.Wakeup;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts the controller, which always answers admission, and steers while it is the leader. */
@Command(name = "dra-controller", description = "Decides what is on offer and publishes it as ResourceSlices.")
public final class Main extends Service {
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
    protected int serve(Settings settings, KubernetesClient client, Probes probes) throws Exception {
        ControllerMetrics.register();
        Selectors selectors = new Selectors();
        Wakeup wakeup = new Wakeup();
        Inventory inventory = new Inventory(client, settings, wakeup::signal);
        AbilityProbe probe = new AbilityProbe(client, settings);
        Teams teams = new Teams(settings, client, namespace, inventory, selectors);
        teams.serveScores(scoringPort);
        TlsServer.start(
                new InetSocketAddress(httpsPort),
                Certificates.keep(client, namespace),
                Routes.start(settings, client, new FleetView(inventory, probe), selectors, teams));
        probes.markReady();
        Leadership leadership = Leadership.await(client, namespace, pod);
        teams.keepQuotas();
        TranslatedPods.serve(client);

        ClusterView view = ClusterView.start(client, namespace, inventory, selectors, wakeup);
        Reconciler reconciler = new Reconciler(
                settings,
                selectors,
                view,
                probe,
                new ClusterFacts(client, namespace),
                SlicePublisher.start(client, wakeup),
                new Aftercare(client, view));
        while (true) {
            long began = System.nanoTime();
            Duration patience = leadership.whileLeading(reconciler::reconcile);
            // In a burst there is always news, and rounds without a break would take the webhooks' processor time.
            TimeUnit.NANOSECONDS.sleep(Math.min(4 * (System.nanoTime() - began), LONGEST_BREAK.toNanos()));
            wakeup.await(patience);
        }
    }
}
