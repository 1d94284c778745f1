package io.ascenddra.cli.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.Main;
import io.ascenddra.cli.cluster.ApiServer;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.cluster.Response;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpApiServerTest implements ApiServer {
    private final Map<String, String> variables = new HashMap<>();
    private final Queue<Response> responses = new ConcurrentLinkedQueue<>();

    @AutoClose
    private final TlsServer server = new TlsServer(this);

    @TempDir
    Path folder;

    @Override
    public String namespace() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Response send(String method, String path, String body) {
        return responses.isEmpty() ? new Response(200, method + " " + body) : responses.remove();
    }

    @BeforeEach
    void useAKubeconfig() throws IOException {
        variables.put("HOME", folder.toString());
        variables.put("KUBECONFIG", server.kubeconfig(folder, "token: main").toString());
    }

    @Test
    void sendsEachMethodWithItsBodyAndReturnsAnyStatus() {
        ApiServer api = connect("top");
        assertThat(api.send("POST", "/a", "{\"é\": 1}").body()).isEqualTo("POST {\"é\": 1}");
        assertThat(api.send("DELETE", "/a", "").body()).isEqualTo("DELETE ");
        responses.addAll(List.of(new Response(429, ""), new Response(404, "gone"), new Response(401, "")));
        assertThat(api.get("/a")).isEqualTo(new Response(404, "gone"));
        assertThatThrownBy(api.get("/a")::orRefuse).hasMessageContaining("log in again");
    }

    @Test
    void aPatchIsAMergePatchAndARefusedEvictionIsNotRepeated() {
        ApiServer api = connect("top");
        api.send("PATCH", "/a", "{}");
        assertThat(server.last().headers().getFirst("Content-Type")).startsWith("application/merge-patch+json");
        responses.add(new Response(429, "budget"));
        assertThat(api.send("POST", "/pods/a/eviction", "{}")).isEqualTo(new Response(429, "budget"));
    }

    @Test
    void inAPodWithoutAKubeconfigItUsesTheServiceAccount() throws IOException {
        Files.writeString(folder.resolve("token"), "of-the-pod\n");
        Files.writeString(folder.resolve("ca.crt"), server.authority.certificatePem());
        Files.writeString(folder.resolve("namespace"), "billing");
        variables.putAll(Map.of("KUBERNETES_SERVICE_HOST", "127.0.0.1", "KUBERNETES_SERVICE_PORT", "" + server.port()));
        connect("top").get("/version");
        assertThat(server.lastAuthorization()).isEqualTo("Bearer main");

        variables.remove("KUBECONFIG");
        connect("top", "--request-timeout=5m", "--as=ann").get("/version");

        assertThat(server.lastAuthorization()).isEqualTo("Bearer of-the-pod");
        assertThat(server.last().headers().get("Impersonate-User")).containsExactly("ann");
        assertThat(connect("top").namespace()).isEqualTo("billing");
        assertThat(connect("top", "-n", "ml").namespace()).isEqualTo("ml");
    }

    @ParameterizedTest
    @CsvSource({"/k8s/clusters/c-1", "/k8s/clusters/c-1/"})
    void theServersPathComesBeforeEveryRequests(String prefix) {
        connect("top", "--server", server.url() + prefix).get("/api/v1/pods?labelSelector=a%3Db");
        assertThat(server.last().path()).isEqualTo("/k8s/clusters/c-1/api/v1/pods?labelSelector=a%3Db");
    }

    @Test
    void impersonatesWithFlagsBeforeAndAfterTheCommand() throws IOException {
        server.kubeconfig(folder, "token: main, as: bob, as-groups: [old], as-user-extra: {a/b: [c]}");
        connect("--as", "ann b", "top", "--as-group=x,y", "--as-group=z", "--as-uid=7")
                .get("/version");

        assertThat(server.last().headers().get("Impersonate-User")).containsExactly("ann b");
        assertThat(server.last().headers().get("Impersonate-Group")).containsExactly("x,y", "z");
        assertThat(server.last().headers().get("Impersonate-Uid")).containsExactly("7");
        assertThat(server.last().headers().get("Impersonate-Extra-a%2Fb")).containsExactly("c");
    }

    @ParameterizedTest
    @CsvSource({
        "top, main, ml, /version",
        "top --context=other, from-file, default, /other/version",
        "top --user=other, from-file, ml, /version",
        "top --cluster=other -n=x, main, x, /other/version",
        "top --context=other --token=flag, flag, default, /other/version",
        "top --kubeconfig=SECOND, from-file, default, /other/version"
    })
    void theFirstFileOfAListDecidesANameAndFlagsOverrideIt(String line, String token, String namespace, String path)
            throws IOException {
        Path second = Files.createDirectory(folder.resolve("second"));
        Files.writeString(second.resolve("my.token"), "from-file");
        Files.writeString(second.resolve("my.crt"), server.authority.certificatePem());
        Path file = Files.writeString(second.resolve("config"), """
                current-context: other
                contexts: [{name: other, context: {cluster: other, user: other}}]
                clusters: [{name: other, cluster: {server: '%s/other', certificate-authority: my.crt}}]
                users: [{name: main, user: {token: hidden}}, {name: other, user: {tokenFile: my.token}}]
                """.formatted(server.url()));
        variables.put("KUBECONFIG", "%s/missing::%s:%s".formatted(folder, variables.get("KUBECONFIG"), file));

        ApiServer api = connect(line.replace("SECOND", file.toString()).split(" "));
        api.get("/version");

        assertThat(server.lastAuthorization()).isEqualTo("Bearer " + token);
        assertThat(server.last().path()).isEqualTo(path);
        assertThat(api.namespace()).isEqualTo(namespace);
    }

    @Test
    void theDefaultKubeconfigIsInTheHomeFolderAndWithoutOneNothingIsAsked() throws IOException {
        Path file = Path.of(variables.remove("KUBECONFIG"));
        assertThatThrownBy(() -> connect("top").get("/")).hasMessageContaining("no cluster is configured");
        Files.move(file, Files.createDirectory(folder.resolve(".kube")).resolve("config"));
        assertThat(connect("top").get("/").isOk()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "--context=prod, no context 'prod'",
        "--cluster=prod, no cluster 'prod'",
        "--user=ann, no user 'ann'",
        "--kubeconfig=/no/such/file, cannot read the kubeconfig /no/such/file",
        "--certificate-authority=/no/such/file, cannot read the certificate-authority",
        "--server=ftp://127.0.0.1, write a URL",
        "--request-timeout=soon, write a duration",
        "--as-group=x, add --as",
        "--tls-server-name=other.test, tls-server-name"
    })
    void aWrongFlagIsRefusedBeforeAnyRequest(String flag, String message) {
        assertThatThrownBy(() -> connect("top", flag).get("/"))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(message);
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aServerOfAnotherAuthorityIsRefusedUnlessAFlagTrustsIt() throws IOException {
        try (TlsServer other = new TlsServer(this, "127.0.0.1")) {
            String address = "--server=" + other.url();
            Path authority = Files.writeString(folder.resolve("other.crt"), other.authority.certificatePem());

            assertThatThrownBy(() -> connect("top", address).get("/")).hasMessageContaining("certificate-authority");
            assertThat(other.requests).isEmpty();
            connect("top", address, "--certificate-authority=" + authority).get("/");
            connect("top", address, "--insecure-skip-tls-verify").get("/");
            assertThat(other.requests).hasSize(2);
        }
    }

    @Test
    void theTlsServerNameIsSentAndVerified() throws IOException {
        try (TlsServer named = new TlsServer(this, "kube.example.test")) {
            named.kubeconfig(folder, "");
            assertThatThrownBy(() -> connect("top").get("/")).hasMessageContaining("not verified");

            connect("top", "--tls-server-name=kube.example.test").get("/");

            assertThat(named.last().serverNames()).containsExactly("kube.example.test");
        }
    }

    @Test
    void presentsAClientCertificateWithAnRsaOrAnEcKey() throws IOException {
        HeldCertificate ann = new HeldCertificate.Builder()
                .commonName("ann")
                .rsa2048()
                .signedBy(server.authority)
                .build();
        HeldCertificate bob = new HeldCertificate.Builder()
                .commonName("bob")
                .signedBy(server.authority)
                .build();
        server.kubeconfig(
                folder,
                "client-certificate-data: %s, client-key-data: %s"
                        .formatted(TlsServer.base64(ann.certificatePem()), TlsServer.base64(ann.privateKeyPkcs1Pem())));
        connect("top").get("/");
        connect(
                        "top",
                        "--client-certificate=" + Files.writeString(folder.resolve("c"), bob.certificatePem()),
                        "--client-key=" + Files.writeString(folder.resolve("k"), bob.privateKeyPkcs8Pem()))
                .get("/");

        assertThat(server.requests).extracting(TlsServer.Request::clientName).containsExactly("CN=ann", "CN=bob");
    }

    @Test
    void aProxyUrlIsUsedAndNoTokenIsSentWithoutTls() throws IOException {
        List<String> seen = new CopyOnWriteArrayList<>();
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/", exchange -> {
            seen.add(exchange.getRequestURI() + " "
                    + exchange.getRequestHeaders().containsKey("Authorization"));
            exchange.sendResponseHeaders(204, -1);
        });
        proxy.start();
        try {
            Path file = Path.of(variables.get("KUBECONFIG"));
            String fields = "proxy-url: 'http://127.0.0.1:%d', server: 'http:"
                    .formatted(proxy.getAddress().getPort());
            Files.writeString(file, Files.readString(file).replace("server: 'https:", fields));

            connect("top").get("/version");

            assertThat(seen).containsExactly("http://127.0.0.1:%d/version false".formatted(server.port()));
        } finally {
            proxy.stop(0);
        }
    }

    @Test
    void aSilentServerEndsTheRequestAtItsTimeout() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            ApiServer api = connect("top", "--request-timeout=50ms", "-s=https://127.0.0.1:" + silent.getLocalPort());
            assertThatThrownBy(() -> api.get("/")).hasMessageContaining("raise --request-timeout");
        }
    }

    private ApiServer connect(String... line) {
        KubectlFlags flags = new KubectlFlags();
        ApiServer api = new HttpApiServer(flags, new Environment(variables, folder));
        Main.commandLine(flags, api, line).parseArgs(line);
        return api;
    }
}
