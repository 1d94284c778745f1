package io.ascenddra.cli.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.cluster.ApiServer;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.output.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoginPluginTest {
    private static final String PRINT_TOKEN = """
            printf '{"status": {"token": "%s", "expirationTimestamp": "%s"}}' "$token" "${expiry:-}"
            """;

    @AutoClose
    private final TlsServer server = new TlsServer(new FakeCluster().put("pods", "p", "status: {phase: Running}"));

    @TempDir
    Path folder;

    /** {@code script} gives the CLI a terminal. Its standard output is a file, as it is when a user redirects it. */
    @Test
    void thePromptReachesTheTerminalAndTheAnswerReachesThePlugin() throws Exception {
        Path kubeconfig = plugin("interactiveMode: Always", """
                echo "$KUBERNETES_EXEC_INFO" >"$0.info"
                printf 'Password: ' >&2
                read -r token
                """ + PRINT_TOKEN);
        Path terminal = folder.resolve("terminal");
        String line =
                TlsServer.cli("why", "p", "--kubeconfig=" + kubeconfig).stream().collect(joining("' '", "'", "' >out"));
        Process cli = new ProcessBuilder("script", "--quiet", "--return", "--command", line, "/dev/null")
                .directory(folder.toFile())
                .redirectOutput(terminal.toFile())
                .start();
        try {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(terminal).content().contains("Password: "));
            cli.getOutputStream().write("typed\n".getBytes(UTF_8));
            cli.getOutputStream().flush();
            assertThat(cli.waitFor()).isZero();
        } finally {
            cli.destroy();
        }
        assertThat(server.lastAuthorization()).isEqualTo("Bearer typed");
        assertThat(folder.resolve("out")).hasContent("It is not waiting: its phase is Running.");
        assertThat(folder.resolve("login.info")).content().contains("\"interactive\":true");
    }

    @Test
    void itGetsItsArgumentsLiterallyItsVariablesAndTheCluster() throws IOException {
        ApiServer api = connect(plugin(
                "args: ['$HOME;*', 'a b'], env: [{name: TEAM, value: ml}], provideClusterInfo: true",
                "echo \"$KUBERNETES_EXEC_INFO\" >\"$0.info\"; token=\"$1,$2,$TEAM\"\n" + PRINT_TOKEN));

        api.get("/version");

        assertThat(server.lastAuthorization()).isEqualTo("Bearer $HOME;*,a b,ml");
        assertThat(folder.resolve("login.info"))
                .content()
                .contains("\"interactive\":false", "client.authentication.k8s.io/v1", server.url(), "authority-data");
    }

    @ParameterizedTest
    @CsvSource({"2999-01-01T00:00:00Z, Bearer 1", "2001-01-01T08:00:00+08:00, Bearer 2"})
    void itRunsAgainOnlyOnceItsTokenHasExpired(String expiry, String second) throws IOException {
        ApiServer api = connect(
                plugin("", "echo >>\"$0.runs\"; token=$(wc -l <\"$0.runs\") expiry=" + expiry + "\n" + PRINT_TOKEN));
        api.get("/version");
        api.get("/version");
        assertThat(server.lastAuthorization()).isEqualTo(second);
    }

    @Test
    void itMayGiveACertificate() throws IOException {
        HeldCertificate ann = new HeldCertificate.Builder()
                .commonName("ann")
                .signedBy(server.authority)
                .build();
        Map<String, String> status =
                Map.of("clientCertificateData", ann.certificatePem(), "clientKeyData", ann.privateKeyPkcs8Pem());
        Files.writeString(folder.resolve("login.json"), Output.json(Map.of("status", status)));

        connect(plugin("", "cat \"$0.json\"")).get("/version");

        assertThat(server.last().clientName()).isEqualTo("CN=ann");
    }

    @ParameterizedTest
    @CsvSource({
        "'', exit 3, exit code 3",
        "'', echo s3cret, did not print an ExecCredential",
        "'', echo {}, neither a token nor a certificate",
        "interactiveMode: Always, true, needs a terminal"
    })
    void aFailureIsReportedAndNoRequestIsSent(String fields, String script, String message) throws IOException {
        ApiServer api = connect(plugin(fields, script));
        assertThatThrownBy(() -> api.get("/")).hasMessageContaining(message).hasMessageNotContaining("s3cret");
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aMissingPluginGivesItsInstallHint() throws IOException {
        ApiServer api = connect(server.kubeconfig(folder, "exec: {command: ./absent, installHint: get kubelogin}"));
        assertThatThrownBy(() -> api.get("/")).hasMessageContaining("get kubelogin");
    }

    private Path plugin(String fields, String script) throws IOException {
        Files.writeString(folder.resolve("login"), "#!/bin/sh\n" + script)
                .toFile()
                .setExecutable(true);
        return server.kubeconfig(
                folder, "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./login, %s}".formatted(fields));
    }

    private ApiServer connect(Path kubeconfig) {
        return new HttpApiServer(
                new KubectlFlags(), new Environment(Map.of("KUBECONFIG", kubeconfig.toString()), folder));
    }
}
