package io.ascenddra.plugin.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.input.StrictReader;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodePollerTest {
    private static final String NODE = "/api/v1/nodes/node-1";
    private static final String PODS = "/api/v1/pods";

    /** A path that is missing here is refused. */
    private final Map<String, String> pages = new ConcurrentHashMap<>();

    private HttpServer server;
    private KubernetesClient client;
    private NodePoller poller;
    private Instant now = Instant.EPOCH;

    @TempDir
    Path state;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                String page = pages.get(exchange.getRequestURI().getPath());
                exchange.sendResponseHeaders(page == null ? 403 : 200, page == null ? -1 : 0);
                if (page != null) {
                    exchange.getResponseBody()
                            .write(StrictReader.parse(page.getBytes(UTF_8))
                                    .toString()
                                    .getBytes(UTF_8));
                }
            }
        });
        server.start();
        client = new KubernetesClientBuilder()
                .withConfig(new ConfigBuilder(Config.empty())
                        .withMasterUrl("http://localhost:" + server.getAddress().getPort())
                        .build())
                .build();
        restartPlugin();
    }

    private void restartPlugin() {
        poller = new NodePoller(client, "node-1", state, Fixtures.DEFAULTS.legacy()::mayName, () -> now);
    }

    @AfterEach
    void stop() {
        client.close();
        server.stop(0);
    }

    private void node(int capacity, int allocatable) {
        pages.put(
                NODE,
                "{metadata: {name: node-1}, status: {capacity: {huawei.com/Ascend910: %d}, allocatable: {huawei.com/Ascend910: %d}}}"
                        .formatted(capacity, allocatable));
    }

    private void pod(String containers, String limits, String status) {
        pages.put(
                PODS,
                "items: [{metadata: {namespace: ml, name: old}, spec: {%s: [{name: a, resources: {limits: {%s}}}]}, status: {%s}}]"
                        .formatted(containers, limits, status));
    }

    private String poll() {
        poller.poll();
        return poller.stopReason().orElse("");
    }

    @Test
    void theNodeIsStoppedUntilBothItAndItsPodsHaveBeenRead() {
        assertThat(poller.stopReason()).isPresent();
        assertThat(poll()).contains("cannot read");
        node(0, 0);
        assertThat(poll()).contains("cannot read");

        pages.put(PODS, "items: []");
        assertThat(poller.awaitStopReason()).isEmpty();
        pages.clear();
        assertThat(poll()).isEmpty();
    }

    @Test
    void theNodeStaysStoppedWhileTheOtherPluginRestartsAndUntilItsLastPodHasEnded() {
        node(0, 0);
        pages.put(PODS, "items: []");
        assertThat(poll()).isEmpty();
        node(8, 8);
        assertThat(poll()).contains("another device plugin offers huawei.com/Ascend910");
        node(8, 0);
        assertThat(poll()).contains("another device plugin offers");

        now = now.plusSeconds(300);
        node(0, 0);
        pages.remove(PODS);
        assertThat(poll()).isNotEmpty();
        pod("containers", "huawei.com/Ascend910: 4", "phase: Running");
        assertThat(poll()).contains("pod ml/old holds huawei.com/Ascend910");
        pod("containers", "huawei.com/Ascend910: 4", "phase: Succeeded");
        assertThat(poll()).isEmpty();
    }

    @Test
    void afterARebootTheOtherPluginHasFiveMinutesToRegisterAgain() {
        pages.put(PODS, "items: []");
        node(8, 8);
        poll();

        node(0, 0);
        now = now.plusSeconds(3600);
        restartPlugin();
        now = now.plusSeconds(299);
        assertThat(poll()).contains("another device plugin offers huawei.com/Ascend910");
        now = now.plusSeconds(1);
        assertThat(poll()).isEmpty();
        restartPlugin();
        assertThat(poll()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            initContainers | huawei.com/Ascend310P: 1 | phase: Pending | true
            containers     | huawei.com/npu: 1        | phase: Failed  | false
            containers     | huawei.com/npu: 0        | phase: Running | false
            containers     | huawei.com/ub_rdma: 1    | phase: Running | false
            containers     | huawei.com/npu: 1        | extendedResourceClaimStatus: {requestMappings: [{resourceName: huawei.com/npu}]} | false
            """)
    void onlyALivePodWithChipsFromADevicePluginStopsTheNode(
            String containers, String limits, String status, boolean stops) {
        node(0, 0);
        pod(containers, limits, status);

        assertThat(poll()).matches(stops ? "pod ml/old holds .*" : "");
    }
}
