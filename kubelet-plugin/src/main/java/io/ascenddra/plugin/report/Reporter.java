package io.ascenddra.plugin.report;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.daemon.ControlLoop;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the NpuNode up to date, on a thread that never waits for the HDK. */
public final class Reporter {
    /** Also the retry interval after a failed write. */
    private static final Duration PERIOD = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);

    private final NpuNodeWriter writer;
    private final String pod;
    private final ControlLoop loop;
    private final BooleanSupplier mayWrite;
    private volatile @Nullable Supplier<NodeReport> source;
    private volatile Runnable afterWrite = () -> {};
    private boolean stopped;

    public Reporter(NpuNodeWriter writer, String pod, ControlLoop loop, BooleanSupplier mayWrite) {
        this.mayWrite = mayWrite;
        this.writer = writer;
        this.pod = pod;
        this.loop = loop;
    }

    /**
     * While {@code stopReason} returns a reason, the node is reported as Stopped, unless it is Unavailable.
     */
    public void start(Supplier<Optional<String>> stopReason) {
        loop.start(PERIOD, () -> publish(stopReason.get()));
    }

    public void setSource(Supplier<NodeReport> newSource) {
        source = newSource;
        refresh();
    }

    /** The listener runs each time the NpuNode has been found up to date, or has been brought up to date. */
    public void afterWrite(Runnable listener) {
        afterWrite = listener;
    }

    public void refresh() {
        loop.signal();
    }

    /** Without a successor it reports the node as Stopped, so that no pod is scheduled to it while the plugin is down. */
    public synchronized void stop(boolean hasSuccessor) {
        if (!hasSuccessor) {
            publish(Optional.of(NodeReport.SHUT_DOWN));
        }
        stopped = true;
    }

    private synchronized void publish(Optional<String> stopReason) {
        if (!stopped && mayWrite.getAsBoolean()) {
            Optional.ofNullable(source)
                    .map(this::build)
                    .map(report -> report.phase() == NodeReport.Phase.UNAVAILABLE
                            ? report
                            : stopReason.map(report::stopped).orElse(report))
                    .or(() -> stopReason.map(why -> NodeReport.unavailable(why, pod)))
                    .filter(writer::write)
                    .ifPresent(report -> afterWrite.run());
        }
    }

    /** Without this, a failure would leave the last status in place, and a chip that fails later would stay allocatable. */
    private NodeReport build(Supplier<NodeReport> builder) {
        try {
            return builder.get();
        } catch (RuntimeException e) {
            LOG.error("cannot build the NpuNode status", e);
            return NodeReport.unavailable("the plugin cannot build this node's status; see its log", pod);
        }
    }
}
