package io.ascenddra.daemon;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.SettingsFile;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** A program that runs in a pod until it is stopped: its common flags, its health checks and its exit codes. */
public abstract class Daemon implements Callable<Integer> {
    private static final int BAD_INPUT = 2;

    @Option(names = "--settings", required = true, paramLabel = "FILE", description = "The settings, in YAML.")
    private Path settingsFile;

    @Option(
            names = "--pod",
            required = true,
            paramLabel = "NAME",
            description = "The name of the pod that this runs in.")
    protected String pod;

    @Option(names = "--http-port", paramLabel = "PORT", description = "For /healthz and /readyz (default 8080).")
    private int httpPort = 8080;

    @Option(names = "--metrics-port", paramLabel = "PORT", description = "For /metrics, over TLS (default 9443).")
    private int metricsPort = 9443;

    @Option(names = "--check-settings", description = "Only checks the settings, with their prices, and exits.")
    private boolean checkSettings;

    @Option(names = "--log-level", paramLabel = "LEVEL", description = "debug, info (the default), warn or error.")
    private Logging.Threshold logLevel = Logging.Threshold.INFO;

    @Option(names = "--log-format", paramLabel = "FORMAT", description = "text (the default) or json.")
    private Logging.Format logFormat = Logging.Format.TEXT;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    /** Runs until the process should end, and returns its exit code. */
    protected abstract int serve(LiveSettings settings, KubernetesClient client, HealthServer health) throws Exception;

    @Override
    public final Integer call() throws Exception {
        Logging.set(logLevel, logFormat);
        if (checkSettings) {
            SettingsFile.read(settingsFile);
            return 0;
        }
        LiveSettings settings = new LiveSettings(settingsFile);
        new ControlLoop("settings").start(LiveSettings.PERIOD, settings::refresh);
        KubernetesClient client = connect();
        return serve(settings, client, HealthServer.listen(httpPort, MetricsServer.listen(metricsPort, client)));
    }

    protected abstract KubernetesClient connect();

    protected final void launch(String... arguments) {
        Logger log = LoggerFactory.getLogger(getClass());
        // If a thread died, the process would otherwise pass its probes while doing no work.
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> {
            log.error("thread {} failed", thread.getName(), e);
            Runtime.getRuntime().halt(1);
        });
        System.exit(new CommandLine(this)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    if (e instanceof RefusedException) {
                        log.error("{}", e.getMessage());
                        return BAD_INPUT;
                    }
                    log.error("cannot go on", e);
                    return 1;
                })
                .execute(arguments));
    }
}
