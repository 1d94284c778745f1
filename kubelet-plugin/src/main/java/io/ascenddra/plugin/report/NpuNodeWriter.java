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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes this node's NpuNode when its status changes. Reads it once a minute, to recreate it if it was deleted. */
public final class NpuNodeWriter {
    private static final Logger LOG = LoggerFactory.getLogger(NpuNodeWriter.class);
    private static final Duration CACHE_TTL = Duration.ofMinutes(1);

    /**
     * The controller marks the NpuNode of a plugin that is down, and learns of a restart some seconds late. So for this long
     * after the start, the stored object is read again at almost every write.
     */
    private static final Duration START_PERIOD = Duration.ofSeconds(30);

    private static final Duration CACHE_TTL_AT_START = Duration.ofSeconds(3);

    private final long startedAt = System.nanoTime();
    private final boolean vendorRuntime;
    private boolean metadataChanged;
    private final KubernetesClient client;
    private final String node;
    private final Runnable onProgress;
    private @Nullable NpuNode stored;
    private long readAt;
    private final AtomicBoolean cacheInvalidated = new AtomicBoolean();

    /** {@code onProgress} runs between the API calls of one write. */
    public NpuNodeWriter(KubernetesClient client, String node, boolean vendorRuntime, Runnable onProgress) {
        this.vendorRuntime = vendorRuntime;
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

    /** Returns whether it succeeded. A failure is logged, and the next call retries. */
    public boolean write(NodeReport wanted) {
        Duration ttl = System.nanoTime() - startedAt < START_PERIOD.toNanos() ? CACHE_TTL_AT_START : CACHE_TTL;
        try {
            if (cacheInvalidated.getAndSet(false) || stored == null || System.nanoTime() - readAt > ttl.toNanos()) {
                stored = read();
                onProgress.run();
                readAt = System.nanoTime();
            }
            // An unavailable plugin has not loaded its ledger. It keeps the stored devices, which ledger recovery
            // needs.
            NodeReport report =
                    wanted.phase() == NodeReport.Phase.UNAVAILABLE ? wanted.withPrepared(preparedIn(stored)) : wanted;
            if (metadataChanged || !report.equals(stored.getStatus())) {
                stored.setStatus(report);
                stored = stored.getMetadata().getResourceVersion() == null
                        ? client.resource(stored).create()
                        : client.resource(stored).update();
                metadataChanged = false;
            }
            return true;
        } catch (KubernetesClientException e) {
            stored = null;
            LOG.warn("cannot write NpuNode {}, will retry: {}", node, e.getMessage());
            return false;
        }
    }

    /** The stored NpuNode, or a new one, with the metadata that it should have. An earlier Node of this name may own it. */
    private NpuNode read() {
        String uid = ApiObjects.require(client.nodes().withName(node), "its Node")
                .getMetadata()
                .getUid();
        onProgress.run();
        List<OwnerReference> owners = List.of(Owners.node(node, uid));
        NpuNode found = requireNonNullElse(
                client.resources(NpuNode.class).withName(node).get(), new NpuNode());
        Map<String, String> annotations = new HashMap<>(found.getMetadata().getAnnotations());
        annotations.compute(NpuNode.VENDOR_RUNTIME, (key, old) -> vendorRuntime ? "true" : null);
        metadataChanged = !owners.equals(found.getMetadata().getOwnerReferences())
                || !annotations.equals(found.getMetadata().getAnnotations());
        found.getMetadata().setName(node);
        found.getMetadata().setOwnerReferences(owners);
        found.getMetadata().setAnnotations(annotations);
        return found;
    }

    private static List<PreparedDevice> preparedIn(@Nullable NpuNode object) {
        return object == null || object.getStatus() == null
                ? List.of()
                : object.getStatus().prepared();
    }
}
