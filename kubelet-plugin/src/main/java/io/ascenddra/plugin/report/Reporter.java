package io.ascenddra.plugin.report;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.service.Wakeup;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps the NpuNode true: after every prepare and unprepare, and every few seconds for what others do to the chips. */
public final class Reporter {
    private static final Duration POLL = Duration.ofSeconds(5);

    private final Survey survey;
    private final NpuNodeWriter writer;
    private final Wakeup wakeup = new Wakeup();
    private volatile boolean serving;
    private boolean stopped;
    private @Nullable NodeReport latest;

    public Reporter(Survey survey, NpuNodeWriter writer) {
        this.survey = survey;
        this.writer = writer;
    }

    /** Returns once {@link #stop} has been called, or the condition holds. */
    public void runUntil(BooleanSupplier done) throws InterruptedException {
        while (publish(survey.take()) && !done.getAsBoolean()) {
            wakeup.await(POLL);
        }
    }

    public void refresh() {
        wakeup.signal();
    }

    public void markServing() {
        serving = true;
        refresh();
    }

    /** Has the node's devices withheld, so that no pod is sent to a plugin that is going away. */
    public synchronized void stop() {
        stopped = true;
        if (latest != null) {
            writer.write(latest.stopped("the plugin has stopped"));
        }
        refresh();
    }

    private synchronized boolean publish(NodeReport report) {
        if (!stopped) {
            latest = report;
            writer.write(
                    serving
                            ? report
                            : report.stopped("the plugin is waiting for the kubelet; check settings.kubeletDir"));
        }
        return !stopped;
    }
}
