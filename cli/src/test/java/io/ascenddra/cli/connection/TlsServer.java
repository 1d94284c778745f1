package io.ascenddra.cli.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.ascenddra.cli.Main;
import io.ascenddra.cli.cluster.ApiServer;
import io.ascenddra.cli.cluster.Response;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;

/** Serves an {@link ApiServer} over TLS on the loopback address, and records each request. */
public final class TlsServer implements AutoCloseable {
    /** It is shared, since its key stores take longer to make than most tests take to run. */
    private static final Identity LOOPBACK = Identity.of("127.0.0.1");

    final HeldCertificate authority;
    final List<Request> requests = new CopyOnWriteArrayList<>();
    private final HttpsServer server;

    record Request(String path, Headers headers, String clientName, List<String> serverNames) {}

    private record Identity(HeldCertificate authority, SSLContext context) {
        static Identity of(String name) {
            HeldCertificate authority =
                    new HeldCertificate.Builder().certificateAuthority(0).build();
            HeldCertificate own = new HeldCertificate.Builder()
                    .addSubjectAlternativeName(name)
                    .signedBy(authority)
                    .build();
            return new Identity(
                    authority,
                    new HandshakeCertificates.Builder()
                            .heldCertificate(own)
                            .addTrustedCertificate(authority.certificate())
                            .build()
                            .sslContext());
        }
    }

    public TlsServer(ApiServer api) {
        this(api, LOOPBACK);
    }

    /** With an authority of its own. */
    TlsServer(ApiServer api, String name) {
        this(api, Identity.of(name));
    }

    private TlsServer(ApiServer api, Identity identity) {
        authority = identity.authority();
        try {
            server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setHttpsConfigurator(new HttpsConfigurator(identity.context()) {
            @Override
            public void configure(HttpsParameters parameters) {
                SSLParameters tls = getSSLContext().getDefaultSSLParameters();
                tls.setWantClientAuth(true);
                parameters.setSSLParameters(tls);
            }
        });
        server.createContext("/", exchange -> answer((HttpsExchange) exchange, api));
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
    }

    /** The command that runs the CLI in a process of its own. */
    public static List<String> cli(String... arguments) {
        List<String> line = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        line.addAll(List.of(arguments));
        return line;
    }

    /** Writes a kubeconfig whose current context has this server, and a user with these fields. */
    public Path kubeconfig(Path folder, String user) throws IOException {
        return Files.writeString(folder.resolve("kubeconfig"), """
                current-context: main
                contexts: [{name: main, context: {cluster: main, user: main, namespace: ml}}]
                clusters: [{name: main, cluster: {%s}}]
                users: [{name: main, user: {%s}}]
                """.formatted(clusterFields(), user));
    }

    String clusterFields() {
        return "server: '%s', certificate-authority-data: %s".formatted(url(), base64(authority.certificatePem()));
    }

    static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    int port() {
        return server.getAddress().getPort();
    }

    String url() {
        return "https://127.0.0.1:" + port();
    }

    Request last() {
        return requests.get(requests.size() - 1);
    }

    String lastAuthorization() {
        return last().headers().getFirst("Authorization");
    }

    private void answer(HttpsExchange exchange, ApiServer api) throws IOException {
        ExtendedSSLSession session = (ExtendedSSLSession) exchange.getSSLSession();
        String client;
        try {
            client = session.getPeerPrincipal().getName();
        } catch (SSLPeerUnverifiedException e) {
            client = "";
        }
        String path = exchange.getRequestURI().toString();
        List<String> names = session.getRequestedServerNames().stream()
                .map(name -> ((SNIHostName) name).getAsciiName())
                .toList();
        requests.add(new Request(path, exchange.getRequestHeaders(), client, names));
        Response response = api.send(
                exchange.getRequestMethod(),
                path,
                new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        exchange.getResponseHeaders().add("Retry-After", "0");
        exchange.sendResponseHeaders(response.status(), 0);
        exchange.getResponseBody().write(response.body().getBytes(UTF_8));
        exchange.close();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
