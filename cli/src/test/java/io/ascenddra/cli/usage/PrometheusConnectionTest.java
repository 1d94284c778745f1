package io.ascenddra.cli.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.usage.prometheus.PrometheusApi;
import io.ascenddra.cli.usage.prometheus.PrometheusLocator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class PrometheusConnectionTest {
    private static final int QUERIES = 5;

    @Test
    void queriesToAUrlReuseTheirConnection() throws IOException {
        Set<InetSocketAddress> connections = ConcurrentHashMap.newKeySet();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            connections.add(exchange.getRemoteAddress());
            byte[] body = "{\"status\": \"success\"}".getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        try {
            PrometheusApi api = PrometheusLocator.locate(
                    "http://127.0.0.1:" + server.getAddress().getPort(), "", new Cluster(new FakeCluster()));
            for (int query = 0; query < QUERIES; query++) {
                api.query("up", Instant.EPOCH);
            }
        } finally {
            server.stop(0);
        }

        // A query may start just before the previous one's connection is back in the pool.
        assertThat(connections).hasSizeBetween(1, QUERIES - 1);
    }
}
