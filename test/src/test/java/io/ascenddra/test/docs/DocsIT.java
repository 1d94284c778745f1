package io.ascenddra.test.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.input.Shape;
import io.ascenddra.api.input.StrictReader;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import io.ascenddra.test.operators.Monitoring;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Runs the examples of the README and the docs, each by its language. Plain text is output or a drawing. */
@OnCluster
class DocsIT {
    /** kubectl's flags cannot precede a plugin's name. */
    private static final String IN_NAMESPACE = """
            kubectl() { if [[ $1 == npu ]]; then command kubectl npu "$2" -n "$0" "${@:3}"; else command kubectl -n "$0" "$@"; fi; }
            """;

    @Test
    void everyExampleIsOfAKindThatSomeTestRuns() {
        List<String> tests = List.of(
                "",
                "ReleaseIT",
                "ReleaseIT#simulator",
                "ReleaseIT#quickStart",
                "DoctorIT",
                "HealthIT",
                "LendingIT",
                "ExamplesIT",
                "UpgradeIT#upgrade",
                "UpgradeIT#rollback",
                "DocsIT#theDemo");

        assertThat(Example.all()).isNotEmpty().allSatisfy(example -> {
            assertThat(example.language()).isIn("yaml", "sh", "promql", "text", "mermaid", "");
            assertThat(example.runBy()).isIn(tests);
        });
    }

    @Test
    void manifestsValuesAndSettingsAreAccepted(Namespace test) {
        assertThat(Example.in("yaml")).isNotEmpty().allSatisfy(example -> accept(example.text(), test));
    }

    @Test
    void commandsSucceedAndQueriesHaveData(Namespace test, @TempDir Path scratch) throws IOException {
        Files.writeString(
                scratch.resolve("old.yaml"),
                Pods.pod("old", "containers: [{name: main, resources: {limits: {huawei.com/Ascend910: 1}}}]"));
        // Volcano is not among the programs that the tests can install, and its page says so.
        List<Example> scripts = Example.in("sh").stream()
                .filter(example -> !example.page().equals("docs/guides/volcano.md"))
                .toList();

        try (Monitoring prometheus = Monitoring.start(test)) {
            test.start("serve", Claim.share("cores: 30, memory: 8Gi"));
            prometheus.await("ascend_dra_claim_cores_used");

            assertThat(Example.in("promql")).allSatisfy(example -> prometheus.await(example.text()));
            assertThat(scripts).isNotEmpty().allSatisfy(example -> {
                String commands = example.text()
                        .replaceAll("\\bNAME\\b", "serve")
                        .replaceAll("\\bNODE\\b", Cluster.NODE)
                        .replace("-n default", "-n " + test.name())
                        .replaceAll("/tmp/|\\b(?=(old|new)\\.yaml)", scratch + "/");
                test.cluster()
                        .exec("", "bash", "-euo", "pipefail", "-c", IN_NAMESPACE + commands, test.name())
                        .succeeded();
            });
        }
    }

    /** The rest of the README's first block is {@code test/cluster up} and {@code test/run}, which run this test. */
    @Test
    void theDemoEndsWithTheTopThatTheReadmeShows(Namespace test) {
        String shown = Example.all().stream()
                .filter(example ->
                        example.page().equals("README.md") && example.text().contains("USED/BOUGHT"))
                .findFirst()
                .orElseThrow()
                .text();

        String output = test.cluster().run("deploy/demo", "--again").succeeded();

        assertThat(tenants(output)).hasSize(6).containsExactlyInAnyOrderElementsOf(tenants(shown));
    }

    /** Each tenant's name, kind and requested amounts. */
    private static List<String> tenants(String top) {
        return top.lines()
                .filter(line -> line.startsWith("    default/"))
                .map(line -> line.replaceAll("\\[.*?] +[^/]+/", "")
                        .replaceAll("Gi.*", "")
                        .replaceAll(" +", " "))
                .toList();
    }

    private static void accept(String yaml, Namespace test) {
        if (yaml.startsWith("config:")) {
            String config =
                    StrictReader.parse(yaml.getBytes(UTF_8)).get("config").toString();
            accept(
                    yaml.contains("ClassRules")
                            ? "apiVersion: resource.k8s.io/v1\nkind: DeviceClass\nmetadata: {name: example}\nspec: {"
                                    + Claim.where("npu.type == 'share'") + ", config: "
                                    + config + "}"
                            : new Claim(Claim.share("cores: 30, memory: 8Gi").requests(), ", config: " + config)
                                    .asClaim("example"),
                    test);
        } else if (yaml.startsWith("scrape_configs:")) {
            Command.run(List.of("promtool", "check", "config", "--syntax-only", "/dev/stdin"), yaml, Map.of())
                    .succeeded();
        } else if (yaml.contains("kind: DeviceTaintRule")
                && !test.cluster()
                        .kubectl("get", "--raw", "/apis/resource.k8s.io/v1")
                        .contains("devicetaintrules")) {
            assertThat(System.getProperty("kubernetes"))
                    .as("a release without DeviceTaintRules")
                    .isLessThan("1.37");
        } else if (Pattern.compile("(?m)^kind: ").matcher(yaml).find()) {
            test.cluster()
                    .exec(yaml, "kubectl", "apply", "--dry-run=server", "--filename=-")
                    .succeeded();
        } else {
            JsonNode tree = StrictReader.parse(yaml.getBytes(UTF_8));
            boolean isSettings = new Shape(Settings.class).paths().containsAll(tree.propertyNames());
            String values = isSettings ? "settings:\n" + yaml.indent(2) : yaml;
            Command.run(List.of("helm", "template", "deploy/chart", "--values=-"), values, Map.of())
                    .succeeded();
            SettingsFile.parse(
                    (isSettings ? tree : tree.path("settings")).toString().getBytes(UTF_8));
        }
    }
}
