package io.ascenddra.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpsServer;
import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.prometheus.metrics.exporter.httpserver.MetricsHandler;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/**
 * Serves metrics and usage over TLS, to callers whom RBAC lets get the path. The token is in the Authorization header.
 * The API server's pod proxy drops that header, so a token can also be the body of a POST. Such a token must have the
 * driver's name as its audience, which makes it useless to anything else.
 */
final class MetricsServer {
    private static final int REVIEWED_AT_ONCE = 8;
    private static final int MAX_TOKEN_BYTES = 16 << 10;
    private static final String BEARER = "Bearer ";

    private final HttpsServer server;
    private final AccessReviews reviews;
    private final Semaphore turns = new Semaphore(REVIEWED_AT_ONCE, true);

    private MetricsServer(HttpsServer server, AccessReviews reviews) {
        this.server = server;
        this.reviews = reviews;
    }

    static MetricsServer listen(int port, KubernetesClient client) throws IOException, GeneralSecurityException {
        HttpsServer server = HttpsServer.create(new InetSocketAddress(port), 0);
        server.setHttpsConfigurator(RotatingKeyManager.serving(new MetricsCertificate(client)));
        // A thread for each connection, so that a slow caller delays no scrape.
        server.setExecutor(Executors.newCachedThreadPool());
        MetricsServer metrics = new MetricsServer(server, new AccessReviews(client, System::nanoTime));
        metrics.serve("/metrics", exchange -> Scrapes.HANDLER.handle(exchange));
        server.start();
        return metrics;
    }

    void serve(String path, HttpHandler handler) {
        server.createContext(path, exchange -> {
            try (exchange) {
                if (admit(exchange, path)) {
                    handler.handle(exchange);
                }
            }
        });
    }

    /** Answers the request itself if it returns false. */
    private boolean admit(HttpExchange exchange, String path) throws IOException {
        AccessReviews.Request request = requestOf(exchange, path);
        try {
            return switch (request.token().isEmpty() ? AccessReviews.Verdict.UNAUTHENTICATED : checkInTurn(request)) {
                case ALLOWED -> true;
                case UNAUTHENTICATED ->
                    refuse(
                            exchange,
                            HttpURLConnection.HTTP_UNAUTHORIZED,
                            "no valid token; send a service account's as a bearer token, or post one for the audience "
                                    + Driver.NAME);
                case FORBIDDEN ->
                    refuse(
                            exchange,
                            HttpURLConnection.HTTP_FORBIDDEN,
                            "this token's user may not get %s; bind it to a ClusterRole with that nonResourceURL"
                                    .formatted(path));
            };
        } catch (KubernetesClientException e) {
            return refuse(
                    exchange,
                    HttpURLConnection.HTTP_UNAVAILABLE,
                    "cannot check the token now; try again: " + e.getMessage());
        }
    }

    private AccessReviews.Verdict checkInTurn(AccessReviews.Request request) {
        turns.acquireUninterruptibly();
        try {
            return reviews.check(request);
        } finally {
            turns.release();
        }
    }

    private static AccessReviews.Request requestOf(HttpExchange exchange, String path) throws IOException {
        String header = requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), "");
        if (header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            return new AccessReviews.Request(header.substring(BEARER.length()).strip(), List.of(), path);
        }
        String body = new String(exchange.getRequestBody().readNBytes(MAX_TOKEN_BYTES), UTF_8);
        return new AccessReviews.Request(body.strip(), List.of(Driver.NAME), path);
    }

    /** As a Status, whose message kubectl shows. */
    private static boolean refuse(HttpExchange exchange, int status, String message) throws IOException {
        JsonHandler.send(
                exchange,
                status,
                new StatusBuilder()
                        .withStatus("Failure")
                        .withCode(status)
                        .withMessage(message)
                        .build());
        return false;
    }

    /** Loaded at the first scrape, so that it does not slow the start. */
    private static final class Scrapes {
        static final MetricsHandler HANDLER = new MetricsHandler();
    }
}
