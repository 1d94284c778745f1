package io.ascenddra.controller.plugins;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PluginPod;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Informers;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Writes into an NpuNode that its plugin is down, and why. This only informs: the node's devices were withheld when the pod
 * stopped being ready. The plugin replaces the status when it runs again.
 */
public final class PluginDownReporter {
    /** A plugin is marked when two checks in a row find it down, so a restart or an upgrade leaves no mark. */
    private static final Duration PERIOD = Duration.ofSeconds(5);

    private final KubernetesClient client;
    private final Map<String, PluginPod> pods = new ConcurrentHashMap<>();
    private volatile Supplier<Map<String, NodeReport>> reports = Map::of;
    private Set<String> suspects = Set.of();

    /** Returns after the first list of the plugin's pods. */
    PluginDownReporter(KubernetesClient client, String namespace) {
        this.client = client;
        Informers.start(
                client.pods().inNamespace(namespace).withLabel("app.kubernetes.io/component", "kubelet-plugin"),
                new Informers.Listener<>() {
                    @Override
                    public void stored(String key, Pod pod) {
                        pods.put(key, PluginPod.of(pod));
                    }

                    @Override
                    public void deleted(String key, Pod pod) {
                        pods.remove(key);
                    }
                });
    }

    /** For the leader. {@code namespace} is the driver's. */
    public static PluginDownReporter start(KubernetesClient client, String namespace) {
        PluginDownReporter reporter = new PluginDownReporter(client, namespace);
        ControlLoop loop = new ControlLoop("plugins");
        loop.start(PERIOD, () -> reporter.check(reporter.reports.get(), loop::reportProgress));
        return reporter;
    }

    public void observe(ClusterSnapshot snapshot) {
        reports = () -> snapshot.nodes().stream()
                .collect(toMap(NodeDevices::name, node -> node.state().report()));
    }

    void check(Map<String, NodeReport> byNode, Runnable onProgress) {
        Map<String, List<PluginPod>> podsByNode = pods.values().stream().collect(groupingBy(PluginPod::node));
        Set<String> before = suspects;
        suspects = byNode.entrySet().stream()
                .filter(node -> !node.getValue()
                        .equals(PluginPod.correct(node.getValue(), podsByNode.getOrDefault(node.getKey(), List.of()))))
                .map(Map.Entry::getKey)
                .collect(toSet());
        for (String node : suspects) {
            if (before.contains(node)) {
                // Marking many nodes takes time, in which their pods may have changed.
                NpuNodeEditor.edit(
                        client,
                        node,
                        report -> PluginPod.correct(
                                report,
                                pods.values().stream()
                                        .filter(pod -> pod.node().equals(node))
                                        .toList()));
                onProgress.run();
            }
        }
    }
}
