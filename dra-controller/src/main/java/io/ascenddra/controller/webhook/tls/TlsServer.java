package io.ascenddra.controller.webhook.tls;

import com.sun.net.httpserver.HttpsServer;
import io.ascenddra.daemon.JsonHandler;
import io.ascenddra.daemon.RotatingKeyManager;
import io.ascenddra.daemon.Route;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The controller's HTTPS server. It asks for its certificate at each handshake, so a renewal needs no restart. */
public final class TlsServer implements AutoCloseable {
    private static final int ANSWERED_AT_ONCE = 32;
    private static final int BACKLOG = 1024;

    private final HttpsServer server;
    private final ExecutorService threads;

    private TlsServer(HttpsServer server, ExecutorService threads) {
        this.server = server;
        this.threads = threads;
    }

    /** The routes are by path. A request's path is that, a slash, and a token. */
    public static TlsServer start(
            InetSocketAddress address,
            Supplier<ServingCertificate> certificate,
            Predicate<String> isToken,
            Map<String, Route> routes)
            throws IOException, GeneralSecurityException {
        // A thread for each connection, so that callers without a token cannot keep the API server waiting.
        ExecutorService threads = Executors.newCachedThreadPool();
        Semaphore turns = new Semaphore(ANSWERED_AT_ONCE, true);
        HttpsServer server = HttpsServer.create(address, BACKLOG);
        server.setHttpsConfigurator(
                RotatingKeyManager.serving(() -> Optional.of(certificate.get().entry())));
        server.setExecutor(threads);
        routes.forEach((path, route) -> server.createContext(
                path,
                new JsonHandler(
                        route,
                        turns,
                        called -> called.startsWith(path + "/") && isToken.test(called.substring(path.length() + 1)))));
        server.start();
        return new TlsServer(server, threads);
    }

    public int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
