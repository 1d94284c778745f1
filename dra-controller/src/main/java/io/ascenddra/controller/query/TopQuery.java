package io.ascenddra.controller.query;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.top.NamespaceView;
import io.ascenddra.allocation.top.NodeRow;
import io.ascenddra.allocation.top.ReportedUsage;
import io.ascenddra.allocation.top.TopResult;
import io.ascenddra.api.Driver;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.daemon.Deadline;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the usage of the nodes on which a namespace has claims, in the same way as an operator's {@code top}. */
final class TopQuery {
    private static final Logger LOG = LoggerFactory.getLogger(TopQuery.class);
    private static final Duration EACH_PLUGIN = Duration.ofSeconds(3);
    private static final Duration ALL_PLUGINS = Duration.ofSeconds(8);

    private final KubernetesClient client;
    private final String driverNamespace;
    private final ClusterCache cache;
    private final ExecutorService threads = Executors.newFixedThreadPool(
            8, new ThreadFactoryBuilder().setDaemon(true).build());

    TopQuery(KubernetesClient client, String driverNamespace, ClusterCache cache) {
        this.client = client;
        this.driverNamespace = driverNamespace;
        this.cache = cache;
    }

    TopResult answer(String namespace) {
        List<NodeDevices> nodes = cache.nodes().stream()
                .filter(node ->
                        node.state().report().prepared().stream().anyMatch(device -> device.belongsTo(namespace)))
                .toList();
        Map<String, NodeUse> measured = nodes.isEmpty() ? Map.of() : measure(nodes);
        List<NodeRow> rows = new ArrayList<>();
        for (NodeDevices node : nodes) {
            NodeUse use = Optional.ofNullable(measured.get(node.name()))
                    .orElseGet(() -> ReportedUsage.on(node.state().report()));
            new NamespaceView(namespace).row(node, use, cache.reservations()).ifPresent(rows::add);
        }
        return new TopResult(
                rows,
                nodes.stream()
                        .map(NodeDevices::name)
                        .filter(name -> !measured.containsKey(name))
                        .toList());
    }

    private Map<String, NodeUse> measure(List<NodeDevices> nodes) {
        String token = token();
        long end = System.nanoTime() + ALL_PLUGINS.toNanos();
        Map<String, NodeUse> measured = new ConcurrentHashMap<>();
        CompletableFuture.allOf(nodes.stream()
                        .filter(node -> node.state().serving())
                        .map(node -> CompletableFuture.runAsync(
                                () -> {
                                    if (System.nanoTime() < end) {
                                        usage(node, token).ifPresent(use -> measured.put(node.name(), use));
                                    }
                                },
                                threads))
                        .toArray(CompletableFuture[]::new))
                .join();
        return measured;
    }

    private Optional<NodeUse> usage(NodeDevices node, String token) {
        String path = NodeUse.proxyPath(driverNamespace, node.state().report().pluginPod(), NodeUse.PATH);
        try {
            return Optional.ofNullable(Deadline.within(EACH_PLUGIN, () -> client.raw(path, "POST", token)))
                    .map(json -> client.getKubernetesSerialization().unmarshal(json, NodeUse.class));
        } catch (KubernetesClientException e) {
            LOG.warn("cannot read the usage of node {}: {}", node.name(), e.getMessage());
            return Optional.empty();
        }
    }

    /** A node must never get the controller's own token. */
    private String token() {
        return client.serviceAccounts()
                .inNamespace(driverNamespace)
                .withName(NodeUse.READER)
                .tokenRequest(new TokenRequestBuilder()
                        .withNewSpec()
                        .withAudiences(Driver.NAME)
                        .withExpirationSeconds(600L)
                        .endSpec()
                        .build())
                .getStatus()
                .getToken();
    }
}
