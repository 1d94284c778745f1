package io.ascenddra.controller.extender;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpServer;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.daemon.JsonHandler;
import io.ascenddra.daemon.Route;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/**
 * The schedulers' extender, at {@code /TOKEN/prioritize}. It speaks plain HTTP, since Volcano's client can be given
 * nothing but a URL.
 */
public final class ExtenderServer implements Route, AutoCloseable {
    private static final int ANSWERED_AT_ONCE = 4;
    private static final Duration CACHE_LAG = Duration.ofMillis(200);

    private final NodeScorer scorer;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private ExtenderServer(InetSocketAddress address, NodeScorer scorer) throws IOException {
        this.scorer = scorer;
        server = HttpServer.create(address, 0);
        server.setExecutor(threads);
    }

    public static ExtenderServer start(InetSocketAddress address, String token, NodeScorer scorer) throws IOException {
        ExtenderServer extender = new ExtenderServer(address, scorer);
        byte[] path = ("/" + token + "/prioritize").getBytes(UTF_8);
        extender.server.createContext(
                "/",
                new JsonHandler(
                        extender,
                        new Semaphore(ANSWERED_AT_ONCE, true),
                        called -> MessageDigest.isEqual(called.getBytes(UTF_8), path)));
        extender.server.start();
        return extender;
    }

    int port() {
        return server.getAddress().getPort();
    }

    @Override
    public Object answer(InputStream body) {
        ExtenderArgs args = ExtenderArgsReader.read(body);
        return args.answer(args.podToRank().map(pod -> rank(pod, args.nodes())).orElse(List.of()));
    }

    /** Volcano leaves a pod unplaced if an answer holds an error, but ignores a failed call. So errors are statuses. */
    @Override
    public Object error(int status, String message) {
        return Map.of("error", message);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private List<String> rank(PendingPod pod, List<String> nodes) {
        Instant deadline = Instant.now().plus(CACHE_LAG);
        while (!scorer.knowsClaimsOf(pod) && Instant.now().isBefore(deadline)) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(2));
        }
        return scorer.rank(pod, nodes, Instant.now());
    }
}
