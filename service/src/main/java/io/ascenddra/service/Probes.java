package io.ascenddra.service;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;

/** Answers the kubelet's probes from memory, so that slow hardware or a slow API server never delays them. */
public final class Probes {
    private volatile boolean ready;

    private Probes() {}

    static Probes listen(int port) throws IOException {
        Probes probes = new Probes();
        HttpServer server = HttpServer.create(new InetSocketAddress(port), 0);
        server.createContext("/healthz", exchange -> answer(exchange, true));
        server.createContext("/readyz", exchange -> answer(exchange, probes.ready));
        server.start();
        return probes;
    }

    public void markReady() {
        ready = true;
    }

    private static void answer(HttpExchange exchange, boolean ok) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(ok ? 200 : 503, -1);
        }
    }
}
