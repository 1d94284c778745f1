package io.ascenddra.test.queues;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.input.StrictReader;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.NodeProcess;
import io.ascenddra.test.cluster.ScoringScheduler;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The scheduler and the controllers of the real Volcano, from {@code VOLCANO_HOME}, configured by the values that are shipped. */
final class Volcano implements AutoCloseable {
    private final List<NodeProcess> programs = new ArrayList<>();

    Volcano(Cluster cluster) throws IOException {
        String home = System.getenv("VOLCANO_HOME");
        assertThat(home).as("VOLCANO_HOME; see test/run --help").isNotNull();
        List<Path> files;
        try (Stream<Path> found = Files.walk(Path.of(home), FileVisitOption.FOLLOW_LINKS)) {
            files = found.filter(Files::isRegularFile).toList();
        }
        for (Path file : files) {
            if (file.toString().endsWith(".yaml")
                    && Files.readString(file).contains("kind: CustomResourceDefinition")) {
                cluster.kubectl("apply", "--server-side", "--filename=" + file);
            }
        }
        cluster.kubectl("wait", "crds", "--all", "--for=condition=Established");
        JsonNode values = StrictReader.parse(
                        Files.readAllBytes(Cluster.CHECKOUT.resolve("deploy/schedulers/volcano-values.yaml")))
                .get("custom");
        cluster.exec(
                        values.get("scheduler_config_override")
                                .asString()
                                .replace("ascend-dra-scoring.ascend-dra.svc/TOKEN", ScoringScheduler.endpoint(cluster)),
                        "install",
                        "-D",
                        "/dev/stdin",
                        "/run/volcano/scheduler.yaml")
                .succeeded();
        String common = "exec \"$1\" --kubeconfig /run/cluster/kubeconfig --leader-elect=false -v 3 ";
        programs.add(new NodeProcess(
                cluster,
                "vc-scheduler",
                "export DEBUG_SOCKET_DIR=/run/volcano-debug; " + common
                        + "--scheduler-conf /run/volcano/scheduler.yaml --feature-gates \"$2\"",
                program(files, "vc-scheduler"),
                values.get("scheduler_feature_gates").asString()));
        programs.add(
                new NodeProcess(cluster, "vc-controller-manager", common, program(files, "vc-controller-manager")));
        eventually()
                .untilAsserted(() -> assertThat(cluster.kubectl("get", "queues.scheduling.volcano.sh", "--output=name"))
                        .contains("/default"));
    }

    @Override
    public void close() {
        programs.forEach(NodeProcess::close);
    }

    private static String program(List<Path> files, String name) {
        return files.stream()
                .filter(file -> file.endsWith(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("VOLCANO_HOME has no " + name))
                .toString();
    }
}
