package io.ascenddra.plugin.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.ascenddra.api.node.NodeReport;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NpuNodeWriterTest {
    @ParameterizedTest
    @ValueSource(ints = {404, 503})
    void aMissingNodeOrAnApiOutageIsRetriedByTheNextWrite(int status) throws IOException {
        AtomicInteger requests = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            requests.incrementAndGet();
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
        });
        server.start();
        Config config = new ConfigBuilder(Config.empty())
                .withMasterUrl("http://localhost:" + server.getAddress().getPort())
                .withRequestRetryBackoffLimit(0)
                .build();
        try (KubernetesClient client =
                new KubernetesClientBuilder().withConfig(config).build()) {
            NpuNodeWriter writer = new NpuNodeWriter(client, "node-1", false, () -> {});
            writer.write(NodeReport.unavailable("no driver", "pod"));
            writer.write(NodeReport.unavailable("no driver", "pod"));
            assertThat(requests).hasValue(2);
        } finally {
            server.stop(0);
        }
    }
}
