package io.ascenddra.daemon;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.prometheus.metrics.exporter.httpserver.MetricsHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers probes and scrapes from memory, so that slow hardware or a slow API server never delays them. */
public final class HealthServer {
    private static final Logger LOG = LoggerFactory.getLogger(HealthServer.class);

    private volatile boolean ready;

    private final HttpServer server;

    private HealthServer(HttpServer server) {
        this.server = server;
    }

    static HealthServer listen(int port) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(port), 0);
        HealthServer health = new HealthServer(server);
        // A thread for each request, so that a slow scraper delays no probe.
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/metrics", exchange -> Scrapes.HANDLER.handle(exchange));
        server.createContext("/healthz", exchange -> answer(exchange, isLive()));
        server.createContext("/readyz", exchange -> answer(exchange, health.ready));
        server.start();
        return health;
    }

    public void serveJson(String path, Supplier<Object> content) {
        server.createContext(path, exchange -> {
            try (exchange) {
                JsonHandler.send(exchange, 200, content.get());
            }
        });
    }

    int port() {
        return server.getAddress().getPort();
    }

    public void markReady() {
        ready = true;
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

    /** Loaded at the first scrape, so that it does not slow the start. */
    private static final class Scrapes {
        static final MetricsHandler HANDLER = new MetricsHandler();
    }
}
