package io.ascenddra.controller.webhook.tls;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.ascenddra.daemon.JsonHandler;
import io.ascenddra.daemon.Route;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;

/** The controller's HTTPS server. It asks for its certificate at each handshake, so a renewal needs no restart. */
public final class TlsServer implements AutoCloseable {
    private static final int THREADS = 32;
    private static final int BACKLOG = 1024;

    private final HttpsServer server;
    private final ExecutorService threads;

    private TlsServer(HttpsServer server, ExecutorService threads) {
        this.server = server;
        this.threads = threads;
    }

    /** The routes are by path. */
    public static TlsServer start(
            InetSocketAddress address, Supplier<ServingCertificate> certificate, Map<String, Route> routes)
            throws IOException, GeneralSecurityException {
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(new KeyManager[] {new RotatingKeyManager(certificate)}, null, null);
        ThreadPoolExecutor threads =
                new ThreadPoolExecutor(THREADS, THREADS, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>());
        threads.allowCoreThreadTimeOut(true);
        HttpsServer server = HttpsServer.create(address, BACKLOG);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.setExecutor(threads);
        routes.forEach((path, route) -> server.createContext(path, new JsonHandler(route)));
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
