package io.ascenddra.cli.bundle;

import io.ascenddra.api.node.LedgerFiles;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.ConcurrentReads;
import io.ascenddra.cli.cluster.PluginApi;
import io.ascenddra.cli.cluster.Query;
import io.ascenddra.cli.output.Output;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Adds the logs of the driver's pods, and the ledger that each plugin serves. */
record PodParts(Cluster cluster, Archive archive, int tail) {
    private static final int PARALLELISM = 8;

    /** With no nodes, those of all. */
    void collect(List<String> nodes) {
        archive.read(
                        "logs and ledgers",
                        () -> cluster.list(
                                Pod.class, Query.in(cluster.driverNamespace()).withLabels(Cluster.CHART_LABEL)))
                .ifPresent(pods -> collect(pods, nodes));
    }

    private void collect(List<Pod> pods, List<String> nodes) {
        PluginApi plugins = new PluginApi(cluster.server(), cluster.driverNamespace());
        List<String> withoutPlugin = new ArrayList<>(nodes);
        List<Runnable> parts = new ArrayList<>();
        for (Pod pod : pods) {
            String name = pod.getMetadata().getName();
            String node = pod.getSpec().getNodeName();
            if (!"kubelet-plugin".equals(pod.getMetadata().getLabels().get("app.kubernetes.io/component"))) {
                parts.add(() -> addLogs(pod));
            } else if (node != null && (nodes.isEmpty() || nodes.contains(node))) {
                withoutPlugin.removeIf(node::equals);
                parts.add(() -> addLogs(pod));
                parts.add(() -> archive.add(
                        "ledgers/%s/%s.json".formatted(node, name),
                        () -> Output.json(plugins.read(name, LedgerFiles.PATH, JsonNode.class))));
            }
        }
        withoutPlugin.forEach(
                node -> archive.noteMissing("ledgers/" + node, "no plugin pod is on a node of this name"));
        try (ConcurrentReads reads = new ConcurrentReads(PARALLELISM)) {
            reads.runAll(parts);
        }
    }

    private void addLogs(Pod pod) {
        String name = pod.getMetadata().getName();
        String path = cluster.path(Pod.class, name, Query.in(cluster.driverNamespace()));
        for (ContainerStatus container : Stream.concat(
                        pod.getStatus().getInitContainerStatuses().stream(),
                        pod.getStatus().getContainerStatuses().stream())
                .toList()) {
            String log = "%s/log?container=%s&timestamps=true&tailLines=%s".formatted(path, container.getName(), tail);
            String file = "logs/" + name + "/" + container.getName();
            archive.add(file + ".log", () -> cluster.raw(log));
            if (container.getLastState() != null && container.getLastState().getTerminated() != null) {
                archive.add(file + ".previous.log", () -> cluster.raw(log + "&previous=true"));
            }
        }
    }
}
