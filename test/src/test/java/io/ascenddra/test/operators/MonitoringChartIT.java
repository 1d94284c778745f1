package io.ascenddra.test.operators;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MonitoringChartIT {
    private static final Path CASES = Cluster.CHECKOUT.resolve("test/src/test/resources/alerts-test.yaml");

    @Test
    void everyAlertFiresOnlyForItsOwnCondition() throws IOException {
        Command.run(List.of("promtool", "test", "rules", CASES.toString()), "", Map.of())
                .succeeded();

        assertThat(Files.readString(CASES))
                .contains(Monitoring.rendered("PrometheusRule").findValuesAsString("alert"));
    }

    @Test
    void theOperatorsObjectsAreRenderedOnlyIfItIsInstalledOrTheyAreRequested() {
        assertThat(template()).doesNotContain("PodMonitor").contains("grafana_dashboard");
        assertThat(template("--set=monitoring.prometheusOperator=true,monitoring.labels.release=mine"))
                .contains("kind: PodMonitor", "release: mine", "NpuChipHot")
                .doesNotContain("record:");
    }

    @Test
    void aRegistryAndItsSecretReachEveryImage() {
        String manifests = template(
                "--set=simulator.enabled=true,image.registry=registry.example.com:5000/mirror/,image.pullSecrets[0].name=key");

        assertThat(manifests.lines().map(String::strip).filter(line -> line.startsWith("image: \"")))
                .hasSizeGreaterThan(2)
                .allMatch(line -> line.matches("image: \"registry.example.com:5000/mirror/ascend-dra/\\w+:dev\""));
        assertThat(manifests.lines().filter(line -> line.contains("imagePullSecrets")))
                .isNotEmpty()
                .allMatch(line -> line.contains("\"key\""));
    }

    private static String template(String... options) {
        return Command.run(
                        Stream.concat(Stream.of("helm", "template", "deploy/chart"), Stream.of(options))
                                .toList(),
                        "",
                        Map.of())
                .succeeded();
    }
}
