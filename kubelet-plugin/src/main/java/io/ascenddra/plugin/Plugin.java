package io.ascenddra.plugin;

import io.ascenddra.api.settings.Settings;
import io.ascenddra.plugin.claims.ApiServer;
import io.ascenddra.plugin.claims.ClaimReader;
import io.ascenddra.plugin.claims.Grants;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.kubelet.DraService;
import io.ascenddra.plugin.kubelet.KubeletSockets;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.prepare.Preparer;
import io.ascenddra.plugin.report.NpuNodeWriter;
import io.ascenddra.plugin.report.Reporter;
import io.ascenddra.plugin.report.Survey;
import io.ascenddra.plugin.shares.ShareFiles;
import io.ascenddra.service.Probes;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of a plugin that has hardware to serve, wired together. */
record Plugin(String node, String pod, Settings settings, Hardware hardware, Ledger ledger, Path nativeDir) {
    private static final Logger LOG = LoggerFactory.getLogger(Plugin.class);

    /** Returns when the process is told to stop, or should start again. */
    void serve(KubernetesClient client, NpuNodeWriter writer, Probes probes) throws IOException, InterruptedException {
        Reporter reporter = new Reporter(new Survey(hardware, ledger, pod), writer);
        Preparer preparer = new Preparer(hardware, ledger, settings, nativeDir.resolve(ShareFiles.SHIM));
        ClaimReader claims = new ClaimReader(new ApiServer(client), new Grants(node, hardware.chips(), settings));
        KubeletSockets sockets = KubeletSockets.open(
                Path.of(settings.kubeletDir()), new DraService(claims, preparer, reporter::refresh), () -> {
                    reporter.markServing();
                    probes.markReady();
                });
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            reporter.stop();
            sockets.close();
        }));
        LOG.info("serving {} chips, driver {}", hardware.chips().size(), hardware.driverVersion());
        reporter.runUntil(hardware::hasLateChip);
        LOG.info("stopping; the next start serves every chip that answers then");
    }
}
