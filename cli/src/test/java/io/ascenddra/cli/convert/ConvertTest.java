package io.ascenddra.cli.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.cli.FakeCluster;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ConvertTest {
    private static final String SERVICE = """
            # A comment that stays.
            apiVersion: v1
            kind: Service
            metadata: {name: web}
            """;
    private static final String DEPLOYMENT = """
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web, namespace: ml}
            spec:
              template:
                metadata:
                  annotations: {huawei.com/vnpu-soft-scheduler-policy: Elastic, note: "yes"}
                spec:
                  schedulerName: hami-scheduler
                  hostNetwork: yes
                  volumes: [{name: v, secret: {defaultMode: 0440}}]
                  containers:
                    - name: main
                      args: ["1e3", '010', 中文]
                      resources:
                        limits: &npu {huawei.com/vnpu-number: 1, huawei.com/vnpu-cores: "50", huawei.com/vnpu-memory.1Gi: 8Gi}
                        requests: {<<: *npu, cpu: 0.5}
            """;

    @TempDir
    private Path folder;

    @Test
    void aWorkloadGetsItsTemplateAndKeepsItsOtherFields() throws IOException {
        FakeCluster.Result result = convert((SERVICE + "---\n" + DEPLOYMENT + "--- \n" + DEPLOYMENT).getBytes(UTF_8));
        List<JsonNode> objects = Stream.of(result.out().split("---\n", -1))
                .map(ConvertTest::read)
                .toList();

        assertThat(result.out()).startsWith(SERVICE);
        assertThat(result.err()).contains("Deployment web, spec.template: schedulerName: hami-scheduler");
        assertThat(objects)
                .map(object -> object.path("kind").asString())
                .containsExactly("Service", "ResourceClaimTemplate", "Deployment", "Deployment");
        assertThat(objects.get(1).toString())
                .contains("\"namespace\":\"ml\"", "{\"cores\":\"50\",\"memory\":\"8Gi\"}", "elastic");
        assertThat(objects.get(2).at("/spec/template").toString())
                .contains(
                        "\"annotations\":{\"note\":\"yes\"}",
                        "\"hostNetwork\":true",
                        "\"defaultMode\":288",
                        "[\"1e3\",\"010\",\"中文\"]",
                        "{\"requests\":{\"cpu\":0.5},\"claims\":[{\"name\":\"npu-0\"}]}",
                        objects.get(1).at("/metadata/name").asString())
                .doesNotContain("huawei");
    }

    @Test
    void everyFormOfTheSameManifestGivesTheSameResult() throws IOException {
        String json = read(DEPLOYMENT).toPrettyString().replace("  ", "\t");
        String expected = convert(DEPLOYMENT.getBytes(UTF_8), "-o", "json").out();

        assertThat(expected).contains("ResourceClaimTemplate");
        for (byte[] form : List.of(
                ("\uFEFF---\n" + DEPLOYMENT + "...\n---\n# the end\n")
                        .replace("\n", "\r\n")
                        .getBytes(UTF_8),
                ("\uFEFF" + DEPLOYMENT).getBytes(StandardCharsets.UTF_16LE),
                json.getBytes(UTF_8),
                ("{\"kind\": \"List\", \"items\": [" + json + "]}").getBytes(UTF_8))) {
            assertThat(convert(form, "-o", "json").out()).isEqualTo(expected);
        }
    }

    @Test
    void jsonObjectsMayFollowEachOther() throws IOException {
        String two = read(SERVICE) + "\n" + read(DEPLOYMENT);

        assertThat(convert(two.getBytes(UTF_8)).out()).contains("Service", "ResourceClaimTemplate");
    }

    @Test
    void convertingTwiceChangesNothingMore() throws IOException {
        String once = convert(DEPLOYMENT.getBytes(UTF_8)).out();

        assertThat(convert(once.getBytes(UTF_8)).out()).isEqualTo(once);
    }

    @Test
    void anErrorNamesItsDocumentAndNothingIsPrinted() throws IOException {
        Map<String, String> messages = Map.of(
                DEPLOYMENT.replace("\"50\"", "150"),
                "Deployment web, spec.template: container main: huawei.com/vnpu-cores is 150",
                "a: [",
                "not valid YAML",
                "a: 1\na: 2",
                "line 2 is given twice",
                "a: &a [*a]",
                "check its aliases",
                "[".repeat(20_000),
                "",
                "words",
                "not a manifest");
        for (Map.Entry<String, String> bad : messages.entrySet()) {
            FakeCluster.Result result = convert((SERVICE + "---\n" + bad.getKey()).getBytes(UTF_8));

            assertThat(result).extracting("exitCode", "out").containsExactly(1, "");
            assertThat(result.err()).contains("document 2: ", bad.getValue());
        }
        assertThat(convert(new byte[0]).err()).contains("holds no manifest");
    }

    @Test
    void aRequestForSeveralChipsSelectsTheClustersModels() throws IOException {
        Path file = Files.writeString(
                folder.resolve("pod.yaml"),
                "spec: {containers: [{name: a, resources: {limits: {huawei.com/Ascend910: 2}}}]}");

        assertThat(new FakeCluster("node-1")
                        .npu("convert", "-f", file.toString())
                        .out())
                .contains("910B4")
                .doesNotContain("A3");
    }

    @Test
    void aClusterWhoseLayoutIsUnknownIsNotGuessedAt() throws IOException {
        Path file = Files.writeString(folder.resolve("web.yaml"), DEPLOYMENT);
        FakeCluster cluster = new FakeCluster("node-1");
        cluster.put("configmaps", "ascend-dra-cluster", "data: {}");

        FakeCluster.Result result = cluster.npu("convert", "-f", file.toString());

        assertThat(result).extracting("exitCode", "out").containsExactly(1, "");
        assertThat(result.err()).contains("has not written the layout", "add --local");
    }

    @Test
    void aQueueOfVolcanoAndAJobForKueueGetFormsThatTheyCount() throws IOException {
        String manifests = """
            {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, spec: {deserved: {huawei.com/Ascend910: 2}}}
            ---
            kind: Job
            metadata: {labels: {kueue.x-k8s.io/queue-name: team}}
            spec: {template: {spec: {containers: [{name: a, resources: {limits: {huawei.com/Ascend910A: 4}}}]}}}
            """;

        assertThat(convert(manifests.getBytes(UTF_8)).out())
                .contains("deviceclass/ascend-npu", "matchAttribute")
                .doesNotContain("huawei.com", "firstAvailable");
    }

    private static JsonNode read(String document) {
        return ManifestReader.parse("test", document).get(0).object();
    }

    private FakeCluster.Result convert(byte[] content, String... options) throws IOException {
        Path file = Files.write(folder.resolve("in.yaml"), content);
        return new FakeCluster()
                .npu(Stream.concat(Stream.of("convert", "--local", "-f", file.toString()), Stream.of(options))
                        .toArray(String[]::new));
    }
}
