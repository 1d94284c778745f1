package io.ascenddra.controller.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Closer;
import io.ascenddra.api.RefusedException;
import io.ascenddra.controller.webhook.tls.ServingCertificate;
import io.ascenddra.controller.webhook.tls.TestCertificates;
import io.ascenddra.controller.webhook.tls.TlsServer;
import io.ascenddra.daemon.Deadline;
import io.ascenddra.daemon.RetryLaterException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class AdmissionRouteTest {
    private static final String REVIEW = "{\"request\": {\"uid\": \"u\", \"object\": {\"a\": 1}}}";

    private final AtomicReference<ServingCertificate> identity = new AtomicReference<>(issue());
    private TlsServer server;

    @BeforeEach
    void start() throws Exception {
        server = TlsServer.start(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                identity::get,
                "token"::equals,
                Map.of(
                        "/change",
                        new AdmissionRoute(review -> new AdmissionResult(
                                ((ObjectNode) review.object()).deepCopy().put("b/c", 2), List.of("mind"))),
                        "/time",
                        new AdmissionRoute(review -> new AdmissionResult(
                                null,
                                List.of(Deadline.shorten(Duration.ofDays(1)).toString()))),
                        "/refuse",
                        new AdmissionRoute(review -> {
                            throw new RefusedException("too many");
                        }),
                        "/busy",
                        new AdmissionRoute(review -> {
                            throw RetryLaterException.overloaded("too busy");
                        })));
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void aChangeIsAnsweredAsAPatchWithItsWarnings() throws Exception {
        JsonNode response = response("/change");

        assertThat(response.path("allowed").asBoolean()).isTrue();
        assertThat(response.at("/warnings/0").asString()).isEqualTo("mind");
        assertThat(new String(Base64.getDecoder().decode(response.path("patch").asString()), UTF_8))
                .isEqualTo("[{\"op\":\"add\",\"path\":\"/b~1c\",\"value\":2}]");
    }

    @Test
    void aCallWithoutTheTokenReachesNoWebhook() throws Exception {
        for (String path : List.of("/change", "/change/", "/change/other", "/change/token/x", "/change?token")) {
            assertThat(postTo(identity.get(), path, REVIEW).statusCode())
                    .as(path)
                    .isEqualTo(401);
        }
    }

    @Test
    @Timeout(60)
    void connectionsThatStallKeepNoCallerWaiting() throws Exception {
        try (Closer stalled = Closer.create()) {
            for (int i = 0; i < 40; i++) {
                Socket socket = stalled.register(new Socket(InetAddress.getLoopbackAddress(), server.port()));
                // The first byte of a TLS handshake.
                socket.getOutputStream().write(0x16);
            }

            assertThat(response("/change").path("allowed").asBoolean()).isTrue();
        }
    }

    @Test
    void aWebhookHasLessTimeThanTheApiServerWaits() throws Exception {
        String answer = postTo(identity.get(), "/time/token?timeout=3s", REVIEW).body();

        assertThat(Duration.parse(JsonMapper.shared()
                        .readTree(answer)
                        .at("/response/warnings/0")
                        .asString()))
                .isLessThan(Duration.ofMillis(2500));
    }

    @Test
    void aRefusalKeepsItsMessage() throws Exception {
        JsonNode response = response("/refuse");

        assertThat(response.path("uid").asString()).isEqualTo("u");
        assertThat(response.path("allowed").asBoolean()).isFalse();
        assertThat(response.at("/status/message").asString()).isEqualTo("too many");
    }

    @Test
    void aBodyThatIsNotAnAdmissionReviewIsABadRequest() throws Exception {
        for (String body : List.of("", "{", "{}")) {
            assertThat(post(identity.get(), "/change", body).statusCode()).isEqualTo(400);
        }
    }

    @Test
    void aRenewedCertificateIsServedWithoutARestart() throws Exception {
        ServingCertificate old = identity.getAndSet(issue());

        assertThat(post(identity.get(), "/change", REVIEW).statusCode()).isEqualTo(200);
        assertThatThrownBy(() -> post(old, "/change", REVIEW)).isInstanceOf(SSLHandshakeException.class);
    }

    @Test
    void overloadIsRetryableAndNotForbidden() throws Exception {
        JsonNode status = response("/busy").path("status");

        assertThat(status.path("code").asInt()).isEqualTo(429);
        assertThat(status.at("/details/retryAfterSeconds").asInt()).isPositive();
    }

    @Test
    void aBodyPastALimitIsRefusedWithAStatusAndALargeOneWithinThemIsAnswered() throws Exception {
        String review = "{\"request\": {\"uid\": \"u\", \"object\": {\"a\": %s}}}";
        for (String value :
                List.of("[".repeat(100_000), "[" + "{},".repeat(2_000_000) + "1]", "\"" + "x".repeat(8 << 20) + "\"")) {
            HttpResponse<String> response = post(identity.get(), "/change", review.formatted(value));
            assertThat(response.statusCode()).isEqualTo(413);
            assertThat(response.body()).contains("\"kind\":\"Status\"", "too large");
        }
        assertThat(post(identity.get(), "/change", review.formatted("[" + "{},".repeat(100_000) + "1]"))
                        .statusCode())
                .isEqualTo(200);
    }

    private JsonNode response(String path) throws Exception {
        return JsonMapper.shared()
                .readTree(post(identity.get(), path, REVIEW).body())
                .path("response");
    }

    private HttpResponse<String> post(ServingCertificate trusted, String route, String body) throws Exception {
        return postTo(trusted, route + "/token", body);
    }

    private HttpResponse<String> postTo(ServingCertificate trusted, String path, String body) throws Exception {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        store.setCertificateEntry("server", trusted.certificate());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        return HttpClient.newBuilder()
                .sslContext(tls)
                .build()
                .send(
                        HttpRequest.newBuilder(URI.create("https://localhost:" + server.port() + path))
                                .POST(HttpRequest.BodyPublishers.ofString(body))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    private static ServingCertificate issue() {
        return TestCertificates.issue("localhost");
    }
}
