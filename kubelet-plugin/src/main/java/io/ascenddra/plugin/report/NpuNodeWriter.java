package io.ascenddra.plugin.report;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.service.Owners;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes this node's NpuNode when it changes, and once a minute makes sure that it is still there. */
public final class NpuNodeWriter {
    private static final Logger LOG = LoggerFactory.getLogger(NpuNodeWriter.class);
    private static final Duration TRUST = Duration.ofMinutes(1);

    private final KubernetesClient client;
    private final String node;
    private @Nullable NpuNode stored;
    private long readAt;

    public NpuNodeWriter(KubernetesClient client, String node) {
        this.client = client;
        this.node = node;
    }

    /** A failure is logged, and made good by the next call. */
    public void write(NodeReport report) {
        try {
            if (stored == null || System.nanoTime() - readAt > TRUST.toNanos()) {
                stored = read();
                readAt = System.nanoTime();
            }
            if (!report.equals(stored.getStatus())) {
                stored.setStatus(report);
                stored = stored.getMetadata().getResourceVersion() == null
                        ? client.resource(stored).create()
                        : client.resource(stored).update();
            }
        } catch (KubernetesClientException e) {
            stored = null;
            LOG.warn("cannot write NpuNode {}, and will try again: {}", node, e.getMessage());
        }
    }

    /** The stored object, or a new one. One that a Node of the same name left behind is given no status, to be rewritten. */
    private NpuNode read() {
        String uid = client.nodes().withName(node).require().getMetadata().getUid();
        List<OwnerReference> owners = List.of(Owners.node(node, uid));
        NpuNode found = requireNonNullElse(
                client.resources(NpuNode.class).withName(node).get(), new NpuNode());
        if (!owners.equals(found.getMetadata().getOwnerReferences())) {
            found.getMetadata().setName(node);
            found.getMetadata().setOwnerReferences(owners);
            found.setStatus(null);
        }
        return found;
    }
}
