package io.ascenddra.controller.plugins;

import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.api.node.NodeLabels;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.daemon.Informers;
import io.ascenddra.daemon.Pages;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Keeps each node's {@link NodeLabels} equal to its NpuNode. The leader does this, so that no plugin may write a Node. */
public record NodeLabeler(KubernetesClient client, ClusterCache cache, SkippedObjects skipped) {
    private static final Duration PERIOD = Duration.ofSeconds(5);

    public void start() {
        ControlLoop loop = new ControlLoop("labels");
        loop.start(PERIOD, () -> reconcile(loop::reportProgress));
    }

    /** A node that cannot be written holds up no other. */
    void reconcile(Runnable onProgress) {
        KubernetesClientException failure = null;
        for (NodeInfo node : cache.allNodes().toList()) {
            Map<String, String> wanted = skipped.attempt(
                            () -> EventSpec.node(node.name(), node.uid()),
                            () -> cache.report(node.name()).map(NodeLabels::of))
                    .orElse(Map.of());
            try {
                write(client, node, wanted);
            } catch (KubernetesClientException e) {
                failure = e;
            }
            onProgress.run();
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** For an uninstall, after which nothing would keep them true. */
    static void removeAll(KubernetesClient client) {
        Pages.forEach(client.nodes(), Informers.PAGE, node -> write(client, NodeInfo.of(node), Map.of()));
    }

    private static void write(KubernetesClient client, NodeInfo node, Map<String, String> wanted) {
        if (NodeLabels.KEYS.stream()
                .allMatch(key -> Objects.equals(node.labels().get(key), wanted.get(key)))) {
            return;
        }
        ObjectNode patch = JsonNodeFactory.instance.objectNode();
        ObjectNode labels = patch.putObject("metadata").putObject("labels");
        NodeLabels.KEYS.forEach(key -> labels.put(key, wanted.get(key)));
        // Given only a name, the client first gets the node, which the uninstall hook may not do.
        client.resource(new NodeBuilder()
                        .withNewMetadata()
                        .withName(node.name())
                        .endMetadata()
                        .build())
                .patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
    }
}
