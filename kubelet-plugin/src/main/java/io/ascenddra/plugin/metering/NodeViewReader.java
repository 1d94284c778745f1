package io.ascenddra.plugin.metering;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.settings.Billing;
import io.ascenddra.daemon.ApiObjects;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads a {@link NodeView} from the API server. Only one thread may use it at a time. */
final class NodeViewReader implements Supplier<NodeView> {
    private static final Duration NAMESPACE_LABELS_KEPT = Duration.ofMinutes(5);

    private final KubernetesClient client;
    private final String node;
    private final String pluginPod;
    private final Billing billing;
    private final Cache<String, Map<String, String>> namespaceLabels =
            CacheBuilder.newBuilder().expireAfterWrite(NAMESPACE_LABELS_KEPT).build();

    /** Heartbeats stop during an outage of the API server too, while the node works on. */
    private long lastFailure;

    NodeViewReader(KubernetesClient client, String node, String pluginPod, Billing billing) {
        this.pluginPod = pluginPod;
        this.client = client;
        this.node = node;
        this.billing = billing;
    }

    @Override
    public NodeView get() {
        try {
            return read(System.currentTimeMillis());
        } catch (KubernetesClientException e) {
            lastFailure = System.currentTimeMillis();
            throw e;
        }
    }

    private NodeView read(long now) {
        Node found = ApiObjects.require(client.nodes().withName(node), "the Node");
        Optional<NodeCondition> ready = found.getStatus().getConditions().stream()
                .filter(condition -> condition.getType().equals("Ready"))
                .findFirst();
        long changedAt = ready.map(NodeCondition::getLastTransitionTime)
                .map(PodTimes::millis)
                .orElse(0L);
        boolean dead = ready.filter(condition -> condition.getStatus().equals("Unknown"))
                .isPresent();
        List<Pod> pods = client.pods()
                .inAnyNamespace()
                .withField("spec.nodeName", node)
                .list()
                .getItems();
        return new NodeView(
                now,
                bootTime(),
                dead ? 0 : changedAt,
                dead ? Math.max(lastFailure, lastHeartbeat().orElse(changedAt)) : null,
                Boolean.TRUE.equals(found.getSpec().getUnschedulable()),
                pluginRestarts(pods),
                consumers(pods));
    }

    private int pluginRestarts(List<Pod> pods) {
        return pods.stream()
                .filter(pod -> pod.getMetadata().getName().equals(pluginPod))
                .flatMap(pod -> pod.getStatus().getContainerStatuses().stream())
                .mapToInt(ContainerStatus::getRestartCount)
                .max()
                .orElse(0);
    }

    private Optional<Long> lastHeartbeat() {
        return Optional.ofNullable(client.leases()
                        .inNamespace("kube-node-lease")
                        .withName(node)
                        .get())
                .map(lease -> lease.getSpec().getRenewTime())
                .map(time -> time.toInstant().toEpochMilli());
    }

    private static long bootTime() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/stat"))) {
            return lines.filter(line -> line.startsWith("btime "))
                    .mapToLong(line -> 1000 * Long.parseLong(line.substring("btime ".length())))
                    .findFirst()
                    .orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Map<String, NodeView.Consumers> consumers(List<Pod> pods) {
        Map<String, List<PodTimes>> byClaim = new HashMap<>();
        for (Pod pod : pods) {
            Stream.concat(
                            pod.getSpec().getResourceClaims().stream()
                                    .flatMap(claim -> Claims.nameOf(pod, claim).stream()),
                            Optional.ofNullable(pod.getStatus().getExtendedResourceClaimStatus())
                                    .map(status -> status.getResourceClaimName())
                                    .stream())
                    .forEach(claim -> byClaim.computeIfAbsent(
                                    pod.getMetadata().getNamespace() + "/" + claim, key -> new ArrayList<>())
                            .add(new PodTimes(pod)));
        }
        return Map.copyOf(Maps.transformValues(byClaim, this::summarize));
    }

    private NodeView.Consumers summarize(List<PodTimes> pods) {
        PodTimes first = Collections.min(
                pods, comparing((PodTimes pod) -> pod.endedAt().isPresent()).thenComparing(PodTimes::createdAt));
        return new NodeView.Consumers(
                labels(first.pod().getMetadata()),
                pods.stream()
                        .flatMap(pod -> pod.runningSince().stream())
                        .min(naturalOrder())
                        .orElse(null),
                first.endedAt().isEmpty()
                        ? null
                        : pods.stream().flatMap(pod -> pod.endedAt().stream()).reduce(0L, Math::max));
    }

    private Map<String, String> labels(ObjectMeta pod) {
        Map<String, String> labels = new HashMap<>(Maps.filterKeys(pod.getLabels(), billing.podLabels()::contains));
        if (!billing.namespaceLabels().isEmpty()) {
            labels.putAll(namespaceLabels.asMap().computeIfAbsent(pod.getNamespace(), this::readLabels));
        }
        return labels;
    }

    private Map<String, String> readLabels(String namespace) {
        Namespace found = client.namespaces().withName(namespace).get();
        return found == null
                ? Map.of()
                : Map.copyOf(Maps.filterKeys(found.getMetadata().getLabels(), billing.namespaceLabels()::contains));
    }
}
