package io.ascenddra.cli.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.cluster.ApiServer;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.cluster.Response;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import okhttp3.ConnectionPool;
import org.jspecify.annotations.Nullable;

/** The API server that kubectl would reach with the same flags. Nothing is read before the first request. */
public final class HttpApiServer implements ApiServer {
    private static final int TOO_MANY_REQUESTS = 429;
    private static final int THROTTLED_TRIES = 10;

    private final KubectlFlags flags;
    private final Environment environment;
    private CompletableFuture<?> loading = CompletableFuture.completedFuture(null);
    private @Nullable Target target;
    private @Nullable Session session;
    private @Nullable RefusedException failedLogin;

    /** {@code root} is the server's URL, without a slash at its end. */
    private record Session(
            HttpClient client, ConnectionPool connections, String root, Duration timeout, Instant expiry) {}

    public HttpApiServer(KubectlFlags flags, Environment environment) {
        this.flags = flags;
        this.environment = environment;
    }

    /** Loads the HTTP client's classes and the JDK's TLS on another core, while the caller parses its arguments. */
    public synchronized void loadInBackground() {
        loading = CompletableFuture.runAsync(Clients::load);
    }

    @Override
    public String namespace() {
        return target().namespace();
    }

    @Override
    public Response send(String method, String path, String body) {
        try {
            HttpResponse<byte[]> response = exchange(method, path, body);
            // A PodDisruptionBudget refuses an eviction with the same status, and the drain then turns to other pods.
            int mostTries = path.endsWith("/eviction") ? 1 : THROTTLED_TRIES;
            for (int tries = 1; response.code() == TOO_MANY_REQUESTS && tries < mostTries; tries++) {
                String seconds = String.valueOf(response.header("Retry-After"));
                Thread.sleep(1000L * (seconds.matches("[0-9]{1,2}") ? Integer.parseInt(seconds) : 1));
                response = exchange(method, path, body);
            }
            return new Response(response.code(), response.body() == null ? "" : new String(response.body(), UTF_8));
        } catch (ExecutionException e) {
            throw unreachable(e.getCause() == null ? e : e.getCause());
        } catch (InterruptedException | IllegalArgumentException e) {
            throw unreachable(e);
        } catch (TimeoutException e) {
            throw new RefusedException(
                    "the API server at %s did not answer in time; raise --request-timeout".formatted(target().url()));
        }
    }

    /**
     * The JVM delays its exit by 0.3 s while a thread reads from a socket, as one does for each HTTP/2 connection. The
     * requests of a shutdown hook still work.
     */
    public synchronized void closeIdleConnections() {
        if (session != null) {
            session.connections().evictAll();
        }
    }

    private HttpResponse<byte[]> exchange(String method, String path, String body)
            throws ExecutionException, InterruptedException, TimeoutException {
        Session current = session();
        long millis = current.timeout().toMillis();
        HttpClient client = current.client();
        HttpRequest.Builder request =
                client.newHttpRequestBuilder().uri(current.root() + path).header("Accept", "application/json, */*");
        target().user().text("as-uid").ifPresent(uid -> request.header("Impersonate-Uid", uid));
        String type = method.equals("PATCH") ? "application/merge-patch+json" : "application/json";
        request.method(method, type, body.isEmpty() ? null : body);
        CompletableFuture<HttpResponse<byte[]>> answer = client.sendAsync(request.build(), byte[].class);
        try {
            return millis == 0 ? answer.get() : answer.get(millis, MILLISECONDS);
        } finally {
            answer.cancel(true);
        }
    }

    private RefusedException unreachable(Throwable cause) {
        return new RefusedException("cannot reach the API server at %s (%s); check %s"
                .formatted(
                        target().url(),
                        cause.getMessage(),
                        cause instanceof SSLException
                                ? "the kubeconfig's certificate-authority and tls-server-name"
                                : "the context and the network"));
    }

    private synchronized Target target() {
        if (target == null) {
            target = Target.of(flags, environment);
        }
        return target;
    }

    /** A login that has failed is not repeated, so that a command of many requests prompts once. */
    private synchronized Session session() {
        if (failedLogin != null) {
            throw failedLogin;
        }
        if (session == null || Instant.now().isAfter(session.expiry())) {
            Duration timeout = flags.requestTimeout();
            loading.join();
            try {
                // As in kubectl, no credential is sent without TLS.
                Credential credential =
                        target().url().isHttps() ? Credential.of(target(), environment) : Credential.NONE;
                ConnectionPool connections = new ConnectionPool();
                session = new Session(
                        Clients.of(target(), credential, environment, connections),
                        connections,
                        target().url().toString().replaceFirst("/+$", ""),
                        timeout,
                        credential.expiry());
            } catch (RefusedException e) {
                failedLogin = session == null ? e : null;
                throw e;
            }
        }
        return session;
    }
}
