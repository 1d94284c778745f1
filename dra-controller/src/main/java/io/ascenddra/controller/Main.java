package io.ascenddra.controller;

import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.billing.BillingReconciler;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.FeatureDetector;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.controller.cache.TrimmedSerialization;
import io.ascenddra.controller.collision.CollisionReconciler;
import io.ascenddra.controller.events.NodeEventReporter;
import io.ascenddra.controller.extender.ExtenderServer;
import io.ascenddra.controller.extender.NodeScorer;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.controller.plugins.NodeLabeler;
import io.ascenddra.controller.plugins.PluginDownReporter;
import io.ascenddra.controller.priority.PriorityReconciler;
import io.ascenddra.controller.query.Queries;
import io.ascenddra.controller.quota.QuotaAdmission;
import io.ascenddra.controller.quota.QuotaStatusReconciler;
import io.ascenddra.controller.slices.GateRemover;
import io.ascenddra.controller.slices.PolicyParamsWriter;
import io.ascenddra.controller.slices.PublishedNodes;
import io.ascenddra.controller.slices.SchedulerWaker;
import io.ascenddra.controller.slices.SlicePublisher;
import io.ascenddra.controller.slices.SliceReconciler;
import io.ascenddra.controller.status.DeviceStatusWriter;
import io.ascenddra.controller.translation.ClaimTemplates;
import io.ascenddra.controller.translation.TranslatedPodReconciler;
import io.ascenddra.controller.volcano.QueueGate;
import io.ascenddra.controller.webhook.Webhooks;
import io.ascenddra.controller.webhook.tls.CertificateReconciler;
import io.ascenddra.controller.webhook.tls.TlsServer;
import io.ascenddra.daemon.ApiClients;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Daemon;
import io.ascenddra.daemon.EventRecorder;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.daemon.HealthServer;
import io.ascenddra.daemon.LiveSettings;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts the controller. Every replica answers admission and scores nodes; the leader also steers and publishes. */
@Command(
        name = "dra-controller",
        description = "Decides which devices are allocatable and publishes them as ResourceSlices.")
public final class Main extends Daemon {
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);

    private static final Duration STALL_LIMIT = Duration.ofSeconds(90);

    @Option(names = "--namespace", required = true, paramLabel = "NAME", description = "The driver's namespace.")
    private String namespace;

    @Option(names = "--https-port", paramLabel = "PORT", description = "For the webhooks (default 8443).")
    private int httpsPort = 8443;

    @Option(
            names = "--certificate-secret",
            paramLabel = "NAME",
            description = "A Secret with a certificate for the webhooks, to serve instead of the controller's own.")
    private Optional<String> certificateSecret = Optional.empty();

    @Option(names = "--scoring-port", paramLabel = "PORT", description = "For the schedulers' extender (default 8081).")
    private int scoringPort = 8081;

    @Option(
            names = "--scoring-token",
            paramLabel = "TOKEN",
            defaultValue = "${env:SCORING_TOKEN:-}",
            description = "What the schedulers' URL must have. Without it, or SCORING_TOKEN, the port stays closed.")
    private String scoringToken = "";

    @SuppressWarnings("NullAway.Init") // It needs the flags, so connect() sets it.
    private LeaderElection leader;

    public static void main(String[] arguments) {
        new Main().launch(arguments);
    }

    @Override
    protected KubernetesClient connect() {
        leader = new LeaderElection(namespace, pod);
        return ApiClients.retrying(Config.autoConfigure(null), TrimmedSerialization.create(), leader::checkLease);
    }

    @Override
    protected int serve(LiveSettings live, KubernetesClient client, HealthServer health) throws Exception {
        Settings settings = live.get();
        ControllerMetrics.register();
        EventRecorder events = new EventRecorder(client);
        live.onProblem(problem ->
                events.send(EventSpec.warning(EventSpec.pod(namespace, pod, ""), problem.reason(), problem.message())));
        SkippedObjects skipped = new SkippedObjects(events::send);
        ClusterCache cache = new ClusterCache(client, namespace, live, FeatureDetector.start(client), skipped);
        QuotaAdmission quotas = new QuotaAdmission(client, namespace, settings, cache, skipped);
        ClaimTemplates templates = new ClaimTemplates(client, skipped);
        if (!scoringToken.isEmpty()) {
            ExtenderServer.start(
                    new InetSocketAddress(scoringPort),
                    scoringToken,
                    new NodeScorer(cache.resolver(), cache::node, cache.claims()::get));
        }
        CertificateReconciler certificates =
                CertificateReconciler.keep(client.getConfiguration(), namespace, certificateSecret);
        TlsServer.start(
                new InetSocketAddress(httpsPort),
                certificates,
                certificates::acceptsToken,
                Webhooks.routes(
                        settings,
                        client,
                        cache,
                        quotas,
                        templates,
                        new Queries(client, namespace, live, cache, quotas::refusalOf)));
        health.markReady();
        lead(live, client, cache, skipped, events, quotas);
        new TranslatedPodReconciler(client, cache, templates, settings.catalog(), skipped).start();
        Thread.currentThread().join();
        return 0;
    }

    /** Returns once this replica leads, and has started the loops of a leader. */
    private void lead(
            LiveSettings live,
            KubernetesClient client,
            ClusterCache cache,
            SkippedObjects skipped,
            EventRecorder events,
            QuotaAdmission quotas)
            throws InterruptedException {
        Settings settings = live.get();
        ControlLoop loop = new ControlLoop("slices", STALL_LIMIT);
        live.onChange(loop::signal);
        SnapshotBuilder snapshots = new SnapshotBuilder(client, cache, skipped, loop::signal);
        PublishedNodes published = new PublishedNodes(SlicePublisher.start(client, loop::signal), skipped);
        leader.await(client.getConfiguration(), () -> {
            // A new leader can end a reservation, and remove its taint, only once it has listed the pods.
            if (!cache.reservations().isEmpty()) {
                cache.pods().start();
            }
            SliceReconciler.follow(snapshots, cache.resolver().matcher(), published);
        });

        Consumer<ClusterSnapshot> collisions =
                new CollisionReconciler(client, cache.claims(), events::send, skipped)::observe;
        PriorityReconciler priorities =
                new PriorityReconciler(client, namespace, settings, cache, skipped, events::send);
        SliceReconciler slices = new SliceReconciler(
                snapshots,
                cache.resolver().matcher(),
                PolicyParamsWriter.start(client, namespace, live, events::send, loop::signal),
                published,
                GateRemover.start(client),
                skipped,
                collisions
                        .andThen(priorities::observe)
                        .andThen(DeviceStatusWriter.start(client, cache.claims())::observe)
                        .andThen(SchedulerWaker.start(client)::observe)
                        .andThen(PluginDownReporter.start(client, namespace)::observe)
                        .andThen(new NodeEventReporter(events::send, skipped)::observe));
        loop.start(() -> {
            long began = System.nanoTime();
            Duration delay = leader.whileLeading(() -> slices.reconcile(loop::reportProgress));
            // In a burst something always changes, and reconciles without a pause would take the webhooks' CPU time.
            TimeUnit.NANOSECONDS.sleep(Math.min(4 * (System.nanoTime() - began), LONGEST_PAUSE.toNanos()));
            return delay;
        });
        QueueGate queues =
                QueueGate.start(client, settings, cache.claims(), cache.pods().groups(), skipped, events::send);
        priorities.start(waiter -> quotas.hasRoomFor(waiter.pod()) && queues.hasRoomFor(waiter.ref()));
        BillingReconciler.start(client, live, cache, skipped);
        new NodeLabeler(client, cache, skipped).start();
        new QuotaStatusReconciler(client, quotas, skipped).start();
    }
}
