package io.ascenddra.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.cluster.ApiServer;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Response;
import io.ascenddra.cli.connection.TlsServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The server keeps the smoke test's objects, and its pod stays Pending. */
class SmokeCleanupTest implements ApiServer {
    @TempDir
    Path reports;

    private final FakeCluster rest = new FakeCluster("node-1").put("resourceslices", "s", """
            spec: {nodeName: node-1, devices: [
              {name: card-0, capacity: {cores: {value: '100'}, memory: {value: 28Gi}}}]}""");
    private final Set<String> created = ConcurrentHashMap.newKeySet();
    private final Set<String> existing = ConcurrentHashMap.newKeySet();
    private BiFunction<String, String, Integer> status = (method, path) -> 200;
    private String waiting = "ContainerCreating";

    private FakeCluster.Result smoke() {
        return FakeCluster.npu(
                this, "doctor", "--smoke=node-1", "--image=x", "--wait=1", "--report=" + reports.resolve("r"));
    }

    @Test
    void afterTheTimeout() {
        assertThat(smoke().out()).contains("its pod did not start");
        assertThat(created).hasSize(2);
        assertThat(existing).isEmpty();
    }

    /** After a 504 the object may exist. */
    @ParameterizedTest
    @CsvSource({"POST, 403, 1", "POST, 504, 2", "GET, 500, 2"})
    void afterARequestForThePodFails(String failing, int code, int objects) {
        status = (method, path) -> method.equals(failing) && path.contains("/pods") ? code : 200;

        FakeCluster.Result result = smoke();

        assertThat(result.err()).contains("status " + code).doesNotContain("is left");
        assertThat(created).hasSize(objects);
        assertThat(existing).isEmpty();
    }

    @Test
    void anObjectThatCannotBeDeletedIsNamedAndTheOthersAreDeleted() {
        status = (method, path) -> method.equals("DELETE") && path.contains("/pods") ? 503 : 200;
        waiting = "InvalidImageName";

        FakeCluster.Result result = smoke();

        assertThat(result.err()).contains("run: kubectl -n ml delete pod npu-smoke-");
        assertThat(result.out()).contains("its pod did not start");
        assertThat(existing).singleElement().asString().contains("/pods/");
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143"})
    void afterASignal(String signal, int exitCode, @TempDir Path folder) throws Exception {
        try (TlsServer server = new TlsServer(this)) {
            ProcessBuilder builder = new ProcessBuilder(TlsServer.cli(
                    "doctor", "--smoke=node-1", "--image=x", "--kubeconfig=" + server.kubeconfig(folder, "")));
            // A shell's background job, as this test run may be, passes on that it ignores SIGINT.
            builder.command().addAll(0, List.of("env", "--default-signal"));
            Process cli = builder.start();
            try {
                await().atMost(Duration.ofMinutes(1)).until(() -> existing.size() == 2);
                new ProcessBuilder("sh", "-c", "kill -%s %d".formatted(signal, cli.pid()))
                        .start()
                        .waitFor();

                assertThat(cli.waitFor()).isEqualTo(exitCode);
                assertThat(existing).isEmpty();
            } finally {
                cli.destroyForcibly();
            }
        }
    }

    @Override
    public String namespace() {
        return "ml";
    }

    @Override
    public Response send(String method, String path, String body) {
        if (!method.equals("POST") && !path.contains("/npu-smoke-")) {
            return rest.send(method, path, body);
        }
        int code = status.apply(method, path);
        if (method.equals("POST") && code != 403) {
            String object = path + "/"
                    + Cluster.parse(body, JsonNode.class).at("/metadata/name").asString();
            created.add(object);
            existing.add(object);
        } else if (method.equals("DELETE") && code == 200) {
            existing.remove(path);
        }
        return new Response(code, """
                {"metadata": {}, "spec": {},
                 "status": {"phase": "Pending", "containerStatuses": [{"state": {"waiting": {"reason": "%s"}}}]}}""".formatted(waiting));
    }
}
