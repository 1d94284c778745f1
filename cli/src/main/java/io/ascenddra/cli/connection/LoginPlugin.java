package io.ascenddra.cli.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.api.RefusedException;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs a kubeconfig's {@code exec} credential plugin. It writes to the user's standard error, and reads the user's
 * standard input if that is a terminal and its {@code interactiveMode} is not {@code Never}.
 */
record LoginPlugin(Section exec, Section cluster, Environment environment) {
    Credential run() {
        List<String> line = new ArrayList<>(List.of(command()));
        line.addAll(exec.texts("args"));
        try {
            boolean interactive = isInteractive();
            ProcessBuilder builder = new ProcessBuilder(line)
                    .redirectInput(interactive ? Redirect.INHERIT : Redirect.PIPE)
                    .redirectError(Redirect.INHERIT);
            builder.environment().putAll(environment.variables());
            exec.fields()
                    .path("env")
                    .forEach(variable -> builder.environment()
                            .put(
                                    variable.path("name").asString(""),
                                    variable.path("value").asString("")));
            builder.environment()
                    .put("KUBERNETES_EXEC_INFO", request(interactive).toString());
            Process process = builder.start();
            process.getOutputStream().close();
            byte[] output = process.getInputStream().readAllBytes();
            if (process.waitFor() != 0) {
                throw refusal("failed with exit code %d; see what it printed".formatted(process.exitValue()));
            }
            return credential(output);
        } catch (IOException | InterruptedException e) {
            throw refusal("cannot be run (%s); %s"
                    .formatted(e.getMessage(), exec.text("installHint").orElse("install it, or put it on the PATH")));
        }
    }

    private boolean isInteractive() throws IOException, InterruptedException {
        String mode = exec.text("interactiveMode").orElse("IfAvailable");
        // System.console() is null as soon as standard output is a pipe, too.
        boolean interactive = !mode.equals("Never")
                && new ProcessBuilder("/bin/sh", "-c", "test -t 0")
                                .inheritIO()
                                .start()
                                .waitFor()
                        == 0;
        if (!interactive && mode.equals("Always")) {
            throw refusal("needs a terminal, and standard input is none; run the command in a terminal");
        }
        return interactive;
    }

    private ObjectNode request(boolean interactive) {
        ObjectNode request = JsonMapper.shared().createObjectNode();
        request.put("kind", "ExecCredential")
                .put("apiVersion", exec.text("apiVersion").orElse(""));
        ObjectNode spec = request.putObject("spec").put("interactive", interactive);
        if (exec.isTrue("provideClusterInfo")) {
            ObjectNode info = spec.putObject("cluster");
            Stream.of("server", "tls-server-name", "proxy-url")
                    .forEach(field -> cluster.text(field).ifPresent(value -> info.put(field, value)));
            info.put("insecure-skip-tls-verify", cluster.isTrue("insecure-skip-tls-verify"));
            cluster.pem("certificate-authority")
                    .ifPresent(pem -> info.put(
                            "certificate-authority-data", Base64.getEncoder().encodeToString(pem.getBytes(UTF_8))));
            cluster.fields()
                    .path("extensions")
                    .valueStream()
                    .filter(entry -> entry.path("name").asString("").equals("client.authentication.k8s.io/exec"))
                    .forEach(entry -> info.set("config", entry.get("extension")));
        }
        return request;
    }

    /** No message quotes the output, which may hold a token. */
    private Credential credential(byte[] output) {
        try {
            Section status = new Section(JsonMapper.shared().readTree(output)).part("status");
            Credential credential = new Credential(
                    status.text("token"),
                    status.text("clientCertificateData"),
                    status.text("clientKeyData"),
                    status.text("expirationTimestamp")
                            .map(time -> OffsetDateTime.parse(time).toInstant())
                            .orElse(Instant.MAX));
            if (credential.token().isEmpty() && credential.certificate().isEmpty()) {
                throw refusal("gave neither a token nor a certificate; check the kubeconfig's exec");
            }
            return credential;
        } catch (JacksonException | DateTimeException e) {
            throw refusal("did not print an ExecCredential; check the kubeconfig's exec");
        }
    }

    private String command() {
        return exec.text("command").orElse("");
    }

    private RefusedException refusal(String what) {
        return new RefusedException("the login plugin '%s' %s".formatted(command(), what));
    }
}
