package io.ascenddra.plugin.report;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.daemon.Owners;
import io.ascenddra.daemon.Stored;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes this node's NpuNode when it changes, and once a minute makes sure that it is still there. */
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

    /** What the stored object lists, for rebuilding a damaged ledger. */
    public List<PreparedDevice> readPrepared() {
        return preparedIn(client.resources(NpuNode.class).withName(node).get());
    }

    /** Has the next write check first: a kubelet that starts may have made its Node anew. */
    public void invalidateCache() {
        cacheInvalidated.set(true);
    }

    /** A failure is logged, and made good by the next call. */
    public void write(NodeReport wanted) {
        try {
            if (cacheInvalidated.getAndSet(false)
                    || stored == null
                    || System.nanoTime() - readAt > CACHE_TTL.toNanos()) {
                stored = read();
                onProgress.run();
                readAt = System.nanoTime();
            }
            // A plugin that cannot serve has not read its ledger, and must not erase the only other record of it.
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
            LOG.warn("cannot write NpuNode {}, and will try again: {}", node, e.getMessage());
        }
    }

    /** The stored object, or a new one. One that a Node of the same name left behind is given no status, to be rewritten. */
    private NpuNode read() {
        String uid = Stored.require(client.nodes().withName(node), "its Node")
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
