package io.ascenddra.plugin.report;

import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.api.node.ConflictingPlugin;
import io.ascenddra.daemon.ApiObjects;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls the Node for a {@link ConflictingPlugin} and for {@link ChipLabels}. A watch would need permission to list all
 * nodes.
 */
public final class NodePoller {
    public static final Duration PERIOD = Duration.ofSeconds(10);
    private static final Logger LOG = LoggerFactory.getLogger(NodePoller.class);

    private final KubernetesClient client;
    private final String node;
    private volatile Optional<String> stopReason = Optional.empty();
    private volatile Map<String, String> labels = Map.of();

    public NodePoller(KubernetesClient client, String node) {
        this.client = client;
        this.node = node;
    }

    /** Keeps the previous values if the API call fails. */
    public void poll() {
        try {
            Node found = ApiObjects.require(client.nodes().withName(node), "the Node");
            labels = found.getMetadata().getLabels();
            Optional<String> now = ConflictingPlugin.resourceOn(found)
                    .map(resource -> ConflictingPlugin.reason(resource) + "; remove it from this node");
            if (!now.equals(stopReason)) {
                LOG.warn(
                        "{}",
                        now.map(why -> "offering nothing: " + why)
                                .orElse("the conflicting device plugin has been removed"));
            }
            stopReason = now;
        } catch (KubernetesClientException e) {
            LOG.debug("cannot read node {}: {}", node, e.getMessage());
        }
    }

    public Optional<String> stopReason() {
        return stopReason;
    }

    public boolean withholds(int chip) {
        return ChipLabels.whyWithheld(labels, chip).isPresent();
    }
}
