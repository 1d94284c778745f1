package io.ascenddra.test.cluster;

import java.io.IOException;
import java.util.List;

/** A program that runs on the node until it is closed, with its log beside those of Kubernetes. */
public final class NodeProcess implements AutoCloseable {
    private final Process process;

    /** {@code script} gets the arguments as {@code $1} and so on. */
    public NodeProcess(Cluster cluster, String log, String script, String... arguments) throws IOException {
        process = cluster.spawn(
                Cluster.prefixed(List.of("sh", "-c", "exec >/run/cluster/log/$0.log 2>&1; " + script, log), arguments));
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }
}
