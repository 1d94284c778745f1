package io.ascenddra.plugin;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.Serialization;
import io.ascenddra.api.node.LedgerFiles;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.ApiClients;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Daemon;
import io.ascenddra.daemon.HealthServer;
import io.ascenddra.daemon.LiveSettings;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.health.Watchdog;
import io.ascenddra.plugin.host.DriverFiles;
import io.ascenddra.plugin.host.HostRoot;
import io.ascenddra.plugin.kubelet.KubeletSockets;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.LedgerExport;
import io.ascenddra.plugin.recovery.StateDirMove;
import io.ascenddra.plugin.report.NodePoller;
import io.ascenddra.plugin.report.NpuNodeWriter;
import io.ascenddra.plugin.report.Reporter;
import io.ascenddra.plugin.reset.ResetLog;
import io.ascenddra.plugin.shares.Shims;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts the plugin. If it cannot serve the node, it reports the reason in the NpuNode, is not ready, and retries. */
@Command(name = "kubelet-plugin", description = "Discovers, reports, prepares and unprepares the NPUs of one node.")
public final class Main extends Daemon {
    private static final Logger LOG = LoggerFactory.getLogger(Main.class);
    /** Where the chart mounts the node's root if {@code hostRoot} is another folder. */
    private static final Path NODE_MOUNT = Path.of("/node");

    private static final Duration RETRY = Duration.ofSeconds(15);
    private static final Duration RESTART_POLL = Duration.ofSeconds(5);

    @Option(names = "--node", required = true, paramLabel = "NAME", description = "The name of this node.")
    private String node;

    @Option(names = "--host-mount", paramLabel = "DIR", description = "The mount point of hostRoot (default /host).")
    private Path hostMount = Path.of("/host");

    @Option(
            names = "--driver-dir",
            paramLabel = "DIR",
            description = "The Ascend driver's folder on the host. The image's launcher sets it.")
    private Path driverDir = Path.of(DriverFiles.DEFAULT_FOLDER);

    @Option(names = "--native-dir", paramLabel = "DIR", description = "The folder with the JNI library and the shim.")
    private Path nativeDir = Path.of("/opt/ascend-dra/native");

    /** For the image build, which records the classes that this run loads. */
    @Option(names = "--warm-up-and-exit", hidden = true)
    private boolean warmUpAndExit;

    private String lastStandbyReason = "";

    public static void main(String[] arguments) {
        new Main().launch(arguments);
    }

    @Override
    protected KubernetesClient connect() {
        return ApiClients.retrying(
                Config.autoConfigure(null), Serialization.createFor(List.of(Node.class, NpuNode.class)), () -> {});
    }

    @Override
    protected int serve(LiveSettings live, KubernetesClient client, HealthServer healthServer) throws Exception {
        Settings settings = live.get();
        healthServer.serveJson(LedgerFiles.PATH, () -> LedgerExport.of(Path.of(settings.stateDir())));
        HostRoot host = new HostRoot(hostMount, settings.hostRoot());
        ControlLoops loops = new ControlLoops(live::health);
        ControlLoop reportLoop = loops.create("report");
        // Ascend Docker Runtime sets this variable in each of its containers.
        boolean vendorRuntime = System.getenv("ASCEND_DOCKER_RUNTIME") != null;
        NpuNodeWriter writer = new NpuNodeWriter(client, node, vendorRuntime, reportLoop::reportProgress);
        KubeletSockets sockets = new KubeletSockets(Path.of(settings.kubeletDir()), pod);
        HostRoot nodeRoot = new HostRoot(settings.hostRoot().equals("/") ? hostMount : NODE_MOUNT, "/");
        Handover handover = new Handover(settings, sockets, new StateDirMove(nodeRoot, settings));
        Reporter reporter = new Reporter(writer, pod, reportLoop, handover::mayReport);
        Watchdog watchdog = new Watchdog(
                () -> Duration.ofSeconds(live.health().hangSeconds()),
                reporter::refresh,
                () -> Runtime.getRuntime().halt(1));
        NodePoller nodePoller = new NodePoller(
                client, node, Path.of(settings.stateDir()), settings.legacy()::mayName, InstantSource.system());
        // No device is allocatable before the Node has been read, but registration need not wait for the API server.
        new Thread(() -> {
                    nodePoller.poll();
                    reporter.start(() -> watchdog.stopReason().or(nodePoller::stopReason));
                    ControlLoop nodeLoop = loops.create("node");
                    nodeLoop.start(NodePoller.PERIOD, nodePoller::poll);
                    nodePoller.watch(nodeLoop::signal);
                    writer.watch();
                })
                .start();
        loops.create("watchdog").start(Watchdog.PERIOD, () -> watchdog.check(Hdk.timeInCall()));
        while (handover.previousPodIsResetting(Instant.now())) {
            LOG.info("waiting for the previous pod to finish a reset");
            Thread.sleep(RESTART_POLL.toMillis());
        }
        if (Hardware.whyAbsent(host, driverDir).isPresent()) {
            awaitNpus(host, settings, reporter, healthServer);
            return 0;
        }
        try {
            Hardware hardware = Hardware.discover(host, driverDir, nativeDir, settings.catalog())
                    .oversold(settings, node);
            Runnable onFailure = () -> {
                healthServer.markUnready();
                handover.release();
            };
            Ledger ledger = retry(reporter, onFailure, () -> {
                Ledger locked = handover.takeOver(() -> checkAccess(nodePoller, writer), healthServer::markReady);
                new Plugin(node, pod, settings, live::health, hardware, locked, sockets, nativeDir)
                        .start(client, nodePoller, writer, reporter, healthServer);
                return locked;
            });
            if (warmUpAndExit) {
                new WarmUp(client, node, hardware, nativeDir.resolve(Shims.LIBRARY)).run();
            } else {
                awaitCauseToRestart(hardware, ledger);
            }
            return 0;
        } catch (RuntimeException | LinkageError e) {
            // DCMI lists the chips once in a process, so only a restart can find them.
            String why = e instanceof RefusedException ? requireNonNull(e.getMessage()) : "cannot start: " + e;
            boolean booting = ResetLog.mayBeBooting(Path.of(settings.stateDir()), Instant.now());
            standBy(booting ? "waiting for chips to boot after a reset (%s)".formatted(why) : why, reporter);
            throw e;
        }
    }

    /** Returns when a restart may find NPUs. The loader learns of the driver's folder only at the start. */
    private void awaitNpus(HostRoot host, Settings settings, Reporter reporter, HealthServer healthServer)
            throws InterruptedException {
        List<String> installInfo = host.lines(DriverFiles.INSTALL_INFO);
        Optional<String> absence = Hardware.whyAbsent(host, driverDir);
        // A node without NPUs must not block a rollout. One with prepared claims has lost them, as after a wrong
        // hostRoot.
        boolean hasClaims = Ledger.hasEntries(Path.of(settings.stateDir()));
        if (!hasClaims) {
            healthServer.markReady();
        }
        while (absence.isPresent()
                && absence.equals(Hardware.whyAbsent(host, driverDir))
                && installInfo.equals(host.lines(DriverFiles.INSTALL_INFO))) {
            standBy(
                    absence.get() + (hasClaims ? ", but claims are prepared on it; check settings.hostRoot" : ""),
                    reporter);
        }
        LOG.info("the Ascend driver or its devices have changed; restarting");
    }

    private void checkAccess(NodePoller nodePoller, NpuNodeWriter writer) {
        if (!nodePoller.awaitRead()) {
            throw new RefusedException(
                    "cannot read this Node and its pods; check the plugin's permissions and its way to the API server");
        }
        if (!Files.isReadable(nativeDir.resolve(Shims.LIBRARY))) {
            throw new RefusedException("the image has no " + Shims.LIBRARY + "; build it again");
        }
        writer.checkPermission();
    }

    private interface Start {
        Ledger run() throws IOException, InterruptedException;
    }

    /** Repeats the start in this process, which is faster than the kubelet's backoff once the cause has ended. */
    private Ledger retry(Reporter reporter, Runnable onFailure, Start start) throws InterruptedException {
        while (true) {
            String why;
            try {
                return start.run();
            } catch (RefusedException e) {
                why = requireNonNull(e.getMessage());
            } catch (KubernetesClientException | IOException e) {
                why = "cannot start, will retry: " + (e instanceof IOException ? e : e.getMessage());
            }
            onFailure.run();
            standBy(why, reporter);
        }
    }

    private static void awaitCauseToRestart(Hardware hardware, Ledger ledger) throws InterruptedException {
        do {
            Thread.sleep(RESTART_POLL.toMillis());
        } while (!hardware.hasLateChip() && !ledger.hasReadErrorEnded());
        LOG.info("a chip or a ledger file that failed at the start works now; restarting to use it");
    }

    /** Reports the reason and waits. */
    private void standBy(String why, Reporter reporter) throws InterruptedException {
        if (warmUpAndExit) {
            throw new IllegalStateException("cannot warm up: " + why);
        }
        if (!why.equals(lastStandbyReason)) {
            LOG.warn("offering nothing: {}", why);
            lastStandbyReason = why;
        }
        reporter.setSource(() -> NodeReport.unavailable(why, pod));
        Thread.sleep(RETRY.toMillis());
    }
}
