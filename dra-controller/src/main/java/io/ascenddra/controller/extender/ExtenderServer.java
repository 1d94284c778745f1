package io.ascenddra.controller.extender;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.ascenddra.api.RefusedException;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.json.JsonMapper;

/** The schedulers' extender. It speaks plain HTTP, since Volcano's client cannot be given a certificate authority. */
public final class ExtenderServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ExtenderServer.class);
    private static final int THREADS = 4;
    private static final long LONGEST_BODY = 256L << 20;
    private static final Duration CATCHING_UP = Duration.ofMillis(200);
    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxDocumentLength(LONGEST_BODY)
                            .build())
                    .build())
            .build();

    private final NodeScorer scorer;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);

    private ExtenderServer(InetSocketAddress address, NodeScorer scorer) throws IOException {
        this.scorer = scorer;
        server = HttpServer.create(address, 0);
        server.setExecutor(threads);
    }

    public static ExtenderServer start(InetSocketAddress address, NodeScorer scorer) throws IOException {
        ExtenderServer scoring = new ExtenderServer(address, scorer);
        scoring.server.createContext("/prioritize", scoring::handle);
        scoring.server.start();
        return scoring;
    }

    int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    /** Volcano leaves a pod unplaced if an answer holds an error, but ignores a failed call. So errors are statuses. */
    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            try {
                send(exchange, 200, answer(JSON.readValue(exchange.getRequestBody(), ExtenderArgs.class)));
            } catch (JacksonException | RefusedException e) {
                send(exchange, 400, Map.of("error", "cannot read the request: " + e.getMessage()));
            } catch (RuntimeException e) {
                LOG.error("cannot score nodes", e);
                send(exchange, 500, Map.of("error", "the controller failed; see its log"));
            }
        }
    }

    private Object answer(@Nullable ExtenderArgs question) {
        if (question == null) {
            throw new RefusedException("it is null");
        }
        Pod pod = question.subject();
        Instant patience = Instant.now().plus(CATCHING_UP);
        while (!scorer.knowsClaimsOf(pod) && Instant.now().isBefore(patience)) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(2));
        }
        return question.answer(scorer.rank(pod, question.nodes(), Instant.now()));
    }

    private static void send(HttpExchange exchange, int status, Object answer) throws IOException {
        byte[] body = JSON.writeValueAsBytes(answer);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
