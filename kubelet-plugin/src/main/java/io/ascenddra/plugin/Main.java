package io.ascenddra.plugin;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Daemon;
import io.ascenddra.daemon.HealthServer;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.health.Watchdog;
import io.ascenddra.plugin.host.DriverFiles;
import io.ascenddra.plugin.host.HostRoot;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.report.NodePoller;
import io.ascenddra.plugin.report.NpuNodeWriter;
import io.ascenddra.plugin.report.Reporter;
import io.ascenddra.plugin.shares.ShareFiles;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts the plugin. If it cannot serve the node, it reports the reason in the NpuNode and retries. */
@Command(name = "kubelet-plugin", description = "Discovers, reports, prepares and unprepares the NPUs of one node.")
public final class Main extends Daemon {
    private static final Logger LOG = LoggerFactory.getLogger(Main.class);
    private static final Duration RETRY = Duration.ofSeconds(15);
    private static final Duration LATE_CHIP_POLL = Duration.ofSeconds(5);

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
    protected int serve(Settings settings, KubernetesClient client, HealthServer healthServer) throws Exception {
        HostRoot host = new HostRoot(hostMount, settings.hostRoot());
        ControlLoops loops = new ControlLoops(settings.health());
        ControlLoop reportLoop = loops.create("report");
        NpuNodeWriter writer = new NpuNodeWriter(client, node, reportLoop::reportProgress);
        Reporter reporter = new Reporter(writer, pod, reportLoop);
        Watchdog watchdog = new Watchdog(
                Duration.ofSeconds(settings.health().hangSeconds()),
                reporter::refresh,
                () -> Runtime.getRuntime().halt(1));
        NodePoller nodePoller = new NodePoller(client, node);
        // No device is allocatable before the Node has been read, but registration need not wait for the API server.
        new Thread(() -> {
                    nodePoller.poll();
                    reporter.start(() -> watchdog.stopReason().or(nodePoller::stopReason));
                    loops.create("node").start(NodePoller.PERIOD, nodePoller::poll);
                })
                .start();
        loops.create("watchdog").start(Watchdog.PERIOD, () -> watchdog.check(Hdk.timeInCall()));
        if (DriverFiles.find(host, driverDir).isEmpty()) {
            // The driver may be installed into another folder. The launcher finds that in this file at the next start.
            List<String> installInfo = host.lines(DriverFiles.INSTALL_INFO);
            do {
                standBy("no Ascend driver is installed on this node", reporter, healthServer);
            } while (DriverFiles.find(host, driverDir).isEmpty()
                    && host.lines(DriverFiles.INSTALL_INFO).equals(installInfo));
            LOG.info("the Ascend driver has been installed; restarting, so that the loader finds its libraries");
            return 0;
        }
        try (Ledger ledger = Ledger.lock(Path.of(settings.stateDir()))) {
            Hardware hardware = null;
            while (true) {
                try {
                    hardware = hardware == null
                            ? Hardware.discover(host, driverDir, nativeDir, settings.catalog())
                            : hardware;
                    new Plugin(node, pod, settings, hardware, ledger, nativeDir)
                            .start(client, nodePoller, writer, reporter, healthServer);
                    if (warmUpAndExit) {
                        new WarmUp(client, node, hardware, nativeDir.resolve(ShareFiles.SHIM)).run();
                    } else {
                        awaitLateChip(hardware);
                    }
                    return 0;
                } catch (RefusedException e) {
                    standBy(requireNonNull(e.getMessage()), reporter, healthServer);
                } catch (KubernetesClientException | FileSystemException e) {
                    standBy("cannot start, will retry: " + e.getMessage(), reporter, healthServer);
                }
            }
        }
    }

    private static void awaitLateChip(Hardware hardware) throws InterruptedException {
        do {
            Thread.sleep(LATE_CHIP_POLL.toMillis());
        } while (!hardware.hasLateChip());
        LOG.info("a chip that did not respond at start responds now; restarting to serve it");
    }

    /** Reports the reason and waits. The pod stays ready, so that a node without NPUs does not block a rollout. */
    private void standBy(String why, Reporter reporter, HealthServer healthServer) throws InterruptedException {
        if (warmUpAndExit) {
            throw new RefusedException("cannot warm up: " + why);
        }
        if (!why.equals(lastStandbyReason)) {
            LOG.warn("offering nothing: {}", why);
            lastStandbyReason = why;
        }
        reporter.setSource(() -> NodeReport.unavailable(why, pod));
        healthServer.markReady();
        Thread.sleep(RETRY.toMillis());
    }
}
