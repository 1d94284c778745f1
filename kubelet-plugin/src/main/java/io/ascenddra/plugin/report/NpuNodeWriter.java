package io.ascenddra.plugin.report;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.daemon.ApiObjects;
import io.ascenddra.daemon.Informers;
import io.ascenddra.daemon.Owners;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes this node's NpuNode when its status changes, and when someone else has changed or deleted it. */
public final class NpuNodeWriter {
    private static final Logger LOG = LoggerFactory.getLogger(NpuNodeWriter.class);

    private final boolean vendorRuntime;
    private boolean metadataChanged;
    private final KubernetesClient client;
    private final String node;
    private final Runnable onProgress;
    private @Nullable NpuNode stored;
    private volatile long newestVersion;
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
        return preparedIn(resource().get());
    }

    /** Throws if the API server would refuse a write. It changes nothing. */
    public void checkPermission() {
        NpuNode found = resource().get();
        if (found != null) {
            client.resource(found).dryRun().unlock().update();
        }
    }

    /**
     * Returns after the first list. The controller marks the NpuNode of a plugin that is down, and may do so after a restart.
     * A change waits for the next periodic write, because two pods on a node without NPUs would answer each other without a pause.
     */
    public void watch() {
        Informers.start(resource(), new Informers.Listener<>() {
            @Override
            public void stored(String key, NpuNode found) {
                newestVersion = versionOf(found);
            }

            @Override
            public void deleted(String key, NpuNode gone) {
                invalidateCache();
            }
        });
    }

    private Resource<NpuNode> resource() {
        return client.resources(NpuNode.class).withName(node);
    }

    private static long versionOf(NpuNode object) {
        return Long.parseLong(requireNonNullElse(object.getMetadata().getResourceVersion(), "0"));
    }

    /** Makes the next write read first. A restarted kubelet may have recreated its Node. */
    public void invalidateCache() {
        cacheInvalidated.set(true);
    }

    /** Returns whether it succeeded. A failure is logged, and the next call retries. */
    public boolean write(NodeReport wanted) {
        try {
            if (cacheInvalidated.getAndSet(false) || stored == null || newestVersion > versionOf(stored)) {
                stored = read();
                onProgress.run();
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
        NpuNode found = requireNonNullElse(resource().get(), new NpuNode());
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
