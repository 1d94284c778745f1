package io.ascenddra.plugin.report;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.daemon.ApiObjects;
import io.ascenddra.daemon.Owners;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes this node's NpuNode when its status changes. Reads it once a minute, to recreate it if it was deleted. */
public final class NpuNodeWriter {
    private static final Logger LOG = LoggerFactory.getLogger(NpuNodeWriter.class);
    private static final Duration CACHE_TTL = Duration.ofMinutes(1);

    private final KubernetesClient client;
    private final String node;
    private final Runnable onProgress;
    private @Nullable NpuNode stored;
    private long readAt;
    private final AtomicBoolean cacheInvalidated = new AtomicBoolean();

    /** {@code onProgress} runs between the API calls of one write. */
    public NpuNodeWriter(KubernetesClient client, String node, Runnable onProgress) {
        this.client = client;
        this.node = node;
        this.onProgress = onProgress;
    }

    /** The prepared devices in the stored NpuNode, for rebuilding a damaged ledger. */
    public List<PreparedDevice> readPrepared() {
        return preparedIn(client.resources(NpuNode.class).withName(node).get());
    }

    /** Makes the next write read first. A restarted kubelet may have recreated its Node. */
    public void invalidateCache() {
        cacheInvalidated.set(true);
    }

    /** A failure is logged, and the next call retries. */
    public void write(NodeReport wanted) {
        try {
            if (cacheInvalidated.getAndSet(false)
                    || stored == null
                    || System.nanoTime() - readAt > CACHE_TTL.toNanos()) {
                stored = read();
                onProgress.run();
                readAt = System.nanoTime();
            }
            // An unavailable plugin has not loaded its ledger. It keeps the stored devices, which ledger recovery
            // needs.
            NodeReport report =
                    wanted.phase() == NodeReport.Phase.UNAVAILABLE ? wanted.withPrepared(preparedIn(stored)) : wanted;
            if (!report.equals(stored.getStatus())) {
                stored.setStatus(report);
                stored = stored.getMetadata().getResourceVersion() == null
                        ? client.resource(stored).create()
                        : client.resource(stored).update();
            }
        } catch (KubernetesClientException e) {
            stored = null;
            LOG.warn("cannot write NpuNode {}, will retry: {}", node, e.getMessage());
        }
    }

    /**
     * The stored NpuNode, or a new one. If an earlier Node of this name owned it, clears its status to force a write.
     */
    private NpuNode read() {
        String uid = ApiObjects.require(client.nodes().withName(node), "its Node")
                .getMetadata()
                .getUid();
        onProgress.run();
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

    private static List<PreparedDevice> preparedIn(@Nullable NpuNode object) {
        return object == null || object.getStatus() == null
                ? List.of()
                : object.getStatus().prepared();
    }
}
