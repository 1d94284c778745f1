package io.ascenddra.plugin;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.EventRecorder;
import io.ascenddra.daemon.HealthServer;
import io.ascenddra.plugin.claims.AllocationResolver;
import io.ascenddra.plugin.claims.ApiClaimSource;
import io.ascenddra.plugin.claims.ClaimReader;
import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.health.Monitor;
import io.ascenddra.plugin.host.StorageCheck;
import io.ascenddra.plugin.kubelet.DraService;
import io.ascenddra.plugin.kubelet.HealthService;
import io.ascenddra.plugin.kubelet.KubeletSockets;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.lending.ApiBorrowerPods;
import io.ascenddra.plugin.lending.BorrowerEvictor;
import io.ascenddra.plugin.lending.Lender;
import io.ascenddra.plugin.metering.Metering;
import io.ascenddra.plugin.metrics.ShareSampler;
import io.ascenddra.plugin.metrics.Telemetry;
import io.ascenddra.plugin.prepare.Preparer;
import io.ascenddra.plugin.recovery.ClaimReconciler;
import io.ascenddra.plugin.recovery.LedgerRecovery;
import io.ascenddra.plugin.report.NodePoller;
import io.ascenddra.plugin.report.NodeStatusBuilder;
import io.ascenddra.plugin.report.NpuNodeWriter;
import io.ascenddra.plugin.report.Reporter;
import io.ascenddra.plugin.reset.IdleCheck;
import io.ascenddra.plugin.reset.ResetLog;
import io.ascenddra.plugin.reset.ResetReconciler;
import io.ascenddra.plugin.shares.ShareProcesses;
import io.ascenddra.plugin.shares.Shims;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the plugin's components together once the hardware has been discovered. */
record Plugin(
        String node,
        String pod,
        Settings settings,
        Supplier<Settings.Health> healthSettings,
        Hardware hardware,
        Ledger ledger,
        KubeletSockets sockets,
        Path nativeDir) {
    private static final Logger LOG = LoggerFactory.getLogger(Plugin.class);

    /** Delays the NpuNode update, so that it does not compete for CPU with the response to the kubelet. */
    private static final Executor AFTER_RESPONSE =
            CompletableFuture.delayedExecutor(15, TimeUnit.MILLISECONDS, Runnable::run);

    /** Returns once the plugin listens for the kubelet and its control loops run. */
    void start(
            KubernetesClient client,
            NodePoller nodePoller,
            NpuNodeWriter writer,
            Reporter reporter,
            HealthServer healthServer)
            throws IOException {
        ControlLoops loops = new ControlLoops(healthSettings);
        ClaimSource claimSource = new ApiClaimSource(client);
        new LedgerRecovery(ledger, hardware, claimSource, new AllocationResolver(node, hardware::chips, settings))
                .loadLedger(writer::readPrepared);

        ControlLoop healthLoop = loops.create("health");
        Runnable onChange = () -> {
            reporter.refresh();
            healthLoop.signal();
        };
        ControlLoop pollLoop = loops.create("poll");
        ResetLog resetLog = ResetLog.open(Path.of(settings.stateDir()));
        Monitor monitor = polledMonitor(resetLog, onChange, pollLoop);
        EventRecorder events = new EventRecorder(client);
        Metering metering = new Metering(node, pod, settings, client, ledger, monitor::chips);
        ControlLoop claimsLoop = loops.create("claims");
        // The reconciler can wait for the preparer's lock behind many of the kubelet's calls, so those count as
        // progress.
        Preparer preparer = newPreparer(claimsLoop::reportProgress);
        preparer.refuseWhileResetting(resetLog::isResetting);
        Lender lender =
                newLender(preparer, new BorrowerEvictor(claimSource, new ApiBorrowerPods(client), events::send));
        Telemetry telemetry = new Telemetry(
                node,
                settings,
                ledger,
                metering.meter(),
                hardware.hdk(),
                monitor,
                ShareSampler.of(Path.of(settings.stateDir()), ledger, events::send, InstantSource.system()),
                lender::offers);
        ResetReconciler resets = new ResetReconciler(
                resetLog,
                new IdleCheck(node, hardware, preparer, lender, claimSource, nodePoller::stopReason),
                new ResetReconciler.NodeHooks(
                        nodePoller::watchedNode, healthSettings, monitor::chips, onChange, events::send),
                InstantSource.system());
        ClaimReconciler reconciler =
                new ClaimReconciler(ledger, preparer, claimSource, onChange, claimsLoop::reportProgress);
        IntPredicate withheld = chip -> nodePoller.withholds(chip) || resetLog.isResetting(chip);
        NodeStatusBuilder statusBuilder = new NodeStatusBuilder(hardware, monitor, ledger, preparer, withheld, pod);
        HealthService health = new HealthService(ledger, monitor);
        ClaimReader reader = new ClaimReader(claimSource, new AllocationResolver(node, monitor::chips, settings));
        Supplier<NodeReport> status = () -> lender.addOffersTo(resets.addStatusTo(statusBuilder.build()));
        Services services = new Services(reader, preparer, lender, reconciler, health, status, onChange, events);
        serve(services, nodePoller, writer, reporter, healthServer);

        lender.start(loops::create, reporter::refresh);
        pollLoop.start(Monitor.PERIOD, monitor::poll);
        watchLinksAndClearances(monitor, nodePoller, loops);
        claimsLoop.start(ClaimReconciler.PERIOD, () -> reconciler.reconcile(InstantSource.system()));
        healthLoop.start(HealthService.HEARTBEAT, health::send);
        Runtime.getRuntime().addShutdownHook(new Thread(resets::stop));
        loops.create("reset").start(resets::reconcile);
        metering.start(loops::create);
        telemetry.start(healthServer, loops::create);
    }

    private Preparer newPreparer(Runnable onProgress) throws IOException {
        return new Preparer(
                hardware, ledger, settings, nativeDir.resolve(Shims.LIBRARY), InstantSource.system(), onProgress);
    }

    /** The first report must already have the offers. */
    private Lender newLender(Preparer preparer, BorrowerEvictor evictor) {
        Lender lender = new Lender(
                hardware,
                ledger,
                preparer,
                evictor,
                new ShareProcesses(Path.of("/proc")),
                settings,
                InstantSource.system());
        lender.sample();
        return lender;
    }

    private record Services(
            ClaimReader reader,
            Preparer preparer,
            Lender lender,
            ClaimReconciler reconciler,
            HealthService health,
            Supplier<NodeReport> status,
            Runnable onChange,
            EventRecorder events) {}

    /** Starts to answer the kubelet and to report the node. */
    private void serve(
            Services services,
            NodePoller nodePoller,
            NpuNodeWriter writer,
            Reporter reporter,
            HealthServer healthServer)
            throws IOException {
        StorageCheck storage = new StorageCheck(settings);
        storage.check();
        DraService dra = new DraService(
                services.reader(),
                services.preparer(),
                services.lender(),
                new DraService.NodeHooks(
                        nodePoller::awaitStopReason,
                        storage::onWriteFailure,
                        () -> AFTER_RESPONSE.execute(services.onChange()),
                        services.events()::send));

        sockets.serve(dra, services.health(), () -> {
            writer.invalidateCache();
            reporter.refresh();
            services.reconciler().requestAudit();
        });
        report(
                reporter,
                services.status(),
                nodePoller,
                healthServer,
                () -> sockets.isRegistered() ? storage.stopReason() : Optional.of(KubeletSockets.NOT_REGISTERED));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            reporter.stop(sockets.hasPeer());
            sockets.close();
        }));
        LOG.info("serving {} chips, driver {}", hardware.chips().size(), hardware.driverVersion());
        new ControlLoops(healthSettings).create("storage").start(StorageCheck.PERIOD, storage::check);
    }

    /** The first report must already show every fault. */
    private Monitor polledMonitor(ResetLog resetLog, Runnable onChange, ControlLoop pollLoop) {
        Monitor monitor = new Monitor(
                hardware, ledger, Path.of(settings.stateDir()), healthSettings, onChange, pollLoop::reportProgress);
        monitor.ignoreWhileResetting(resetLog::isResetting);
        monitor.listen();
        monitor.poll();
        monitor.pollLinks(() -> {});
        return monitor;
    }

    private static void watchLinksAndClearances(Monitor monitor, NodePoller nodePoller, ControlLoops loops) {
        ControlLoop linksLoop = loops.create("links");
        linksLoop.start(Monitor.LINKS_PERIOD, () -> monitor.pollLinks(linksLoop::reportProgress));
        loops.create("clearances")
                .start(
                        Monitor.PERIOD,
                        () -> nodePoller
                                .watchedNode()
                                .ifPresent(found -> monitor.clearOnRequest(
                                        found.getMetadata().getAnnotations())));
    }

    /** An obstacle keeps the pod from becoming ready, which stops a rollout. Another plugin's presence does not. */
    private static void report(
            Reporter reporter,
            Supplier<NodeReport> status,
            NodePoller nodePoller,
            HealthServer healthServer,
            Supplier<Optional<String>> obstacle) {
        reporter.afterWrite(() -> {
            if (nodePoller.hasRead() && obstacle.get().isEmpty()) {
                healthServer.markReady();
            }
        });
        reporter.setSource(() -> {
            NodeReport report = status.get();
            return obstacle.get().map(report::stopped).orElse(report);
        });
    }
}
