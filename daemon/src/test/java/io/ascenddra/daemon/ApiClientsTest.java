package io.ascenddra.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.ascenddra.api.Serialization;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ApiClientsTest {
    private static final int SILENT = 0;
    private static final int SILENT_AFTER_HEADERS = 1;

    private final Queue<Integer> answers = new ConcurrentLinkedQueue<>();
    private final AtomicInteger requests = new AtomicInteger();
    private HttpServer server;
    private Config config;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
        config = new ConfigBuilder(Config.empty())
                .withMasterUrl("http://127.0.0.1:" + server.getAddress().getPort())
                .build();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void aTemporaryFailureIsRetriedAndARefusalIsNot() {
        answers.addAll(List.of(503, 500, 200, 403, 200));
        try (KubernetesClient client = retrying()) {
            assertThat(read(client)).isNotNull();
            assertThatThrownBy(() -> read(client)).isInstanceOf(KubernetesClientException.class);
        }
        assertThat(requests).hasValue(4);
    }

    @Test
    void aRetryThatWouldPassTheDeadlineIsNotMade() {
        answers.addAll(List.of(429, 200));
        try (KubernetesClient client = retrying()) {
            assertThatThrownBy(() -> Deadline.within(Duration.ofSeconds(7), () -> read(client)))
                    .isInstanceOfSatisfying(
                            KubernetesClientException.class,
                            e -> assertThat(e.getCode()).isEqualTo(429));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {SILENT, SILENT_AFTER_HEADERS})
    void aSilentServerUsesUpTheDeadlineAndNoLaterRequestIsSent(int silence) {
        answers.addAll(List.of(silence, 200));
        try (KubernetesClient client = retrying()) {
            Deadline.within(Duration.ofSeconds(2), () -> {
                assertThatThrownBy(() -> read(client)).isInstanceOf(KubernetesClientException.class);
                return assertThatThrownBy(() -> Deadline.within(Duration.ofHours(1), () -> read(client)))
                        .hasMessageContaining("deadline");
            });
            assertThat(requests).hasValueLessThan(2);
        }
    }

    @Test
    void aSingleTryIsNotRepeated() {
        answers.addAll(List.of(503, 200));
        try (KubernetesClient client = ApiClients.singleTry(config, Duration.ofSeconds(30))) {
            assertThatThrownBy(() -> read(client)).isInstanceOf(KubernetesClientException.class);
        }
        assertThat(requests).hasValue(1);
    }

    private KubernetesClient retrying() {
        return ApiClients.retrying(config, Serialization.create(), () -> {});
    }

    private static Object read(KubernetesClient client) {
        return client.nodes().withName("n").get();
    }

    private void answer(HttpExchange exchange) throws IOException {
        requests.incrementAndGet();
        int status = answers.remove();
        if (status == SILENT_AFTER_HEADERS) {
            exchange.sendResponseHeaders(200, 100);
            exchange.getResponseBody().flush();
        } else if (status != SILENT) {
            if (status == 429) {
                exchange.getResponseHeaders().set("Retry-After", "8");
            }
            try (exchange) {
                JsonHandler.send(
                        exchange,
                        status,
                        status == 200 ? Map.of("apiVersion", "v1", "kind", "Node") : Map.of("code", status));
            }
        }
    }
}
