package io.ascenddra.plugin.report;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.daemon.ControlLoop;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the NpuNode true, on a thread that never waits for the HDK. */
public final class Reporter {
    /** How soon a failed write is made good. */
    private static final Duration RETRY = Duration.ofSeconds(2);

    private final NpuNodeWriter writer;
    private final String pod;
    private final ControlLoop wakeup = new ControlLoop("report");
    private volatile @Nullable Supplier<NodeReport> source;
    private boolean stopped;

    public Reporter(NpuNodeWriter writer, String pod) {
        this.writer = writer;
        this.pod = pod;
    }

    /** While {@code obstacle} gives a reason, the node is shown as stopped, whatever the source says. */
    public void start(Supplier<Optional<String>> obstacle) {
        wakeup.start(RETRY, () -> publish(obstacle.get()));
    }

    public void show(Supplier<NodeReport> newSource) {
        source = newSource;
        refresh();
    }

    public void refresh() {
        wakeup.signal();
    }

    /** Has the node's devices withheld, so that no pod is sent to a plugin that is going away. */
    public synchronized void stop() {
        publish(Optional.of("the plugin has stopped"));
        stopped = true;
    }

    private synchronized void publish(Optional<String> obstacle) {
        if (!stopped) {
            Optional.ofNullable(source)
                    .map(Supplier::get)
                    .map(report -> obstacle.map(report::stopped).orElse(report))
                    .or(() -> obstacle.map(why -> NodeReport.unavailable(why, pod)))
                    .ifPresent(writer::write);
        }
    }
}
