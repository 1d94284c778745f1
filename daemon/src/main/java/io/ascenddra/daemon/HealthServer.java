package io.ascenddra.daemon;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the probes from memory, so that slow hardware or a slow API server never delays them. Only they need no token. */
public final class HealthServer {
    private static final Logger LOG = LoggerFactory.getLogger(HealthServer.class);

    private volatile boolean ready;

    private final HttpServer server;

    private final MetricsServer metrics;

    private HealthServer(HttpServer server, MetricsServer metrics) {
        this.metrics = metrics;
        this.server = server;
    }

    static HealthServer listen(int port, MetricsServer metrics) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(port), 0);
        HealthServer health = new HealthServer(server, metrics);
        // A thread for each request, so that a slow client delays no probe.
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/healthz", exchange -> answer(exchange, isLive()));
        server.createContext("/readyz", exchange -> answer(exchange, health.ready));
        server.start();
        return health;
    }

    /** On the metrics port, for callers who may get the path. */
    public void serveJson(String path, Supplier<Object> content) {
        metrics.serve(path, exchange -> JsonHandler.send(exchange, 200, content.get()));
    }

    int port() {
        return server.getAddress().getPort();
    }

    public void markReady() {
        ready = true;
    }

    public void markUnready() {
        ready = false;
    }

    private static boolean isLive() {
        List<String> stalled = ControlLoop.stalled();
        if (!stalled.isEmpty()) {
            LOG.error("failing the liveness probe: these loops have stopped making progress: {}", stalled);
        }
        return stalled.isEmpty();
    }

    private static void answer(HttpExchange exchange, boolean ok) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(ok ? 200 : 503, -1);
        }
    }
}
