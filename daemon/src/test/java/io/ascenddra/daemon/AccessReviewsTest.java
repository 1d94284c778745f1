package io.ascenddra.daemon;

import static io.ascenddra.daemon.AccessReviews.Verdict.ALLOWED;
import static io.ascenddra.daemon.AccessReviews.Verdict.FORBIDDEN;
import static io.ascenddra.daemon.AccessReviews.Verdict.UNAUTHENTICATED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The API server here knows the token "good", ignores audiences, and lets its user get the permitted path. */
class AccessReviewsTest {
    private final AtomicLong clock = new AtomicLong();
    private volatile String permitted = "/metrics";
    private HttpServer server;
    private KubernetesClient client;
    private AccessReviews reviews;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
        client = ApiClients.singleTry(
                new ConfigBuilder(Config.empty())
                        .withMasterUrl("http://127.0.0.1:" + server.getAddress().getPort())
                        .build(),
                Duration.ofSeconds(30));
        reviews = new AccessReviews(client, clock::get);
    }

    @AfterEach
    void stop() {
        client.close();
        server.stop(0);
    }

    @Test
    void aVerdictHoldsForOneTokenAudienceAndPath() {
        assertThat(check("good", "/metrics")).isEqualTo(ALLOWED);
        assertThat(check("good", "/v1/use")).isEqualTo(FORBIDDEN);
        assertThat(check("bad", "/metrics")).isEqualTo(UNAUTHENTICATED);
        assertThat(reviews.check(new AccessReviews.Request("good", List.of("ours"), "/metrics")))
                .isEqualTo(UNAUTHENTICATED);
    }

    @Test
    void aRevokedRightEndsAfterTwoMinutesAndAnOutageDoesNotRestoreIt() {
        check("good", "/metrics");
        permitted = "";
        assertThat(check("good", "/metrics")).isEqualTo(ALLOWED);

        clock.addAndGet(Duration.ofMinutes(2).toNanos());
        assertThat(check("good", "/metrics")).isEqualTo(FORBIDDEN);

        server.stop(0);
        assertThatThrownBy(() -> check("good", "/metrics")).isInstanceOf(KubernetesClientException.class);
    }

    @Test
    void duringAnOutageOnlyAKnownCallerIsServedAndOnlyForAnHour() {
        check("good", "/metrics");
        server.stop(0);

        clock.addAndGet(Duration.ofMinutes(59).toNanos());
        assertThat(check("good", "/metrics")).isEqualTo(ALLOWED);
        assertThatThrownBy(() -> check("other", "/metrics")).isInstanceOf(KubernetesClientException.class);

        clock.addAndGet(Duration.ofMinutes(2).toNanos());
        assertThatThrownBy(() -> check("good", "/metrics")).isInstanceOf(KubernetesClientException.class);
    }

    private AccessReviews.Verdict check(String token, String path) {
        return reviews.check(new AccessReviews.Request(token, List.of(), path));
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            ObjectNode review = (ObjectNode) JsonMapper.shared().readTree(exchange.getRequestBody());
            JsonNode spec = review.path("spec");
            if (spec.has("token")) {
                review.putObject("status")
                        .put("authenticated", spec.path("token").asString().equals("good"))
                        .putObject("user")
                        .put("username", "scraper");
            } else {
                review.putObject("status")
                        .put(
                                "allowed",
                                spec.path("user").asString().equals("scraper")
                                        && spec.at("/nonResourceAttributes/path")
                                                .asString()
                                                .equals(permitted));
            }
            JsonHandler.send(exchange, 201, review);
        }
    }
}
