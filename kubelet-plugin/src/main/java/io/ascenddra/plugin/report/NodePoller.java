package io.ascenddra.plugin.report;

import static java.util.Objects.requireNonNullElseGet;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.api.node.ConflictingPlugin;
import io.ascenddra.daemon.ApiObjects;
import io.ascenddra.daemon.Informers;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks the Node and its pods for a {@link ConflictingPlugin}, and the Node for {@link ChipLabels}. Once the Node is
 * watched, a check makes no request unless the node is stopped.
 */
public final class NodePoller {
    public static final Duration PERIOD = Duration.ofSeconds(10);

    private static final Logger LOG = LoggerFactory.getLogger(NodePoller.class);

    private final KubernetesClient client;
    private final String node;
    private final Predicate<String> isNpuResource;
    private final ConflictMemory conflicts;
    private volatile @Nullable Node watched;
    private volatile boolean hasRead;
    private volatile Optional<String> stopReason = Optional.of("the plugin has not read its Node and pods yet");
    private volatile Map<String, String> labels = Map.of();

    public NodePoller(
            KubernetesClient client, String node, Path stateDir, Predicate<String> isNpuResource, InstantSource clock) {
        conflicts = new ConflictMemory(stateDir, isNpuResource, clock);
        this.client = client;
        this.node = node;
        this.isNpuResource = isNpuResource;
    }

    /** Returns after the first list. */
    public void watch(Runnable onChange) {
        Informers.start(client.nodes().withName(node), new Informers.Listener<>() {
            @Override
            public void stored(String key, Node found) {
                watched = found;
                onChange.run();
            }

            @Override
            public void deleted(String key, Node gone) {
                watched = null;
            }
        });
    }

    /** Keeps the previous values if an API call fails. */
    public synchronized void poll() {
        try {
            Node found = requireNonNullElseGet(
                    watched, () -> ApiObjects.require(client.nodes().withName(node), "the Node"));
            labels = found.getMetadata().getLabels();
            // Another plugin's pod can start only while the Node has its resource, which it then keeps for minutes.
            // So once no such pod is left, the pods need no further reads.
            Optional<String> now = conflicts
                    .resourceOn(found)
                    .map(resource -> ConflictingPlugin.reason(resource) + "; remove it from this node")
                    .or(() -> stopReason.isPresent() ? conflictingPod() : Optional.empty());
            if (hasRead ? !now.equals(stopReason) : now.isPresent()) {
                LOG.warn(
                        "{}",
                        now.map("offering nothing: "::concat)
                                .orElse("no other device plugin has this node's chips any more"));
            }
            stopReason = now;
            hasRead = true;
        } catch (KubernetesClientException e) {
            LOG.debug("cannot read node {} or its pods: {}", node, e.getMessage());
            if (!hasRead) {
                stopReason = Optional.of(
                        "cannot read this Node and its pods, to see whether another device plugin has its chips: "
                                + e.getMessage());
            }
        }
    }

    private Optional<String> conflictingPod() {
        return client.pods().inAnyNamespace().withField("spec.nodeName", node).list().getItems().stream()
                .flatMap(pod -> ConflictingPlugin.resourceHeldBy(pod, isNpuResource).stream()
                        .map(resource -> "pod %s holds %s from another device plugin; wait for it to end, or delete it"
                                .formatted(Claims.key(pod), resource)))
                .findFirst();
    }

    /** Empty until the Node is watched. */
    public Optional<Node> watchedNode() {
        return Optional.ofNullable(watched);
    }

    public boolean hasRead() {
        return hasRead;
    }

    /** Present until a poll has shown that no other plugin, and no pod of one, is on the node. */
    public Optional<String> stopReason() {
        return stopReason;
    }

    /** The same, for a prepare, which must not fail merely because it came before the first poll. */
    public Optional<String> awaitStopReason() {
        awaitRead();
        return stopReason;
    }

    /** Tries once more if no poll has succeeded. */
    public boolean awaitRead() {
        if (!hasRead) {
            poll();
        }
        return hasRead;
    }

    public boolean withholds(int chip) {
        return ChipLabels.whyWithheld(labels, chip).isPresent();
    }
}
