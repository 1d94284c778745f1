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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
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
                DEPLOYMENT.replace("hostNetwork: yes", "nodeName: node-1"),
                "use nodeSelector: {kubernetes.io/hostname: node-1}",
                "{apiVersion: serving.kserve.io/v1beta1, kind: InferenceService, spec: {predictor: {containers: {name: a}}}}",
                "spec.predictor.containers must be a list",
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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "metadata: {labels: %s}, spec: {%s}",
                "metadata: {annotations: %s}, spec: {%s}",
                "spec: {jobTemplate: {metadata: {labels: %s}, spec: {%s}}}"
            })
    void theLabelsOfAJobMakeItsPodsShares(String job) throws IOException {
        String fields = job.formatted(
                "{huawei.com/scheduler.softShareDev.aicoreQuota: '4', huawei.com/scheduler.softShareDev.hbmQuota: '2048'}",
                "replicaSpecs: {Master: {template: {spec: {containers: [{name: a, resources: {limits: {huawei.com/Ascend910: 4}}}]}}}}");

        FakeCluster.Result result = convert(("{kind: TrainingJob, " + fields + "}").getBytes(UTF_8), "-o", "json");

        assertThat(result.exitCode()).isZero();
        assertThat(result.out().replaceAll("\\s", ""))
                .contains("ascend-share", "{\"cores\":\"4\",\"memory\":\"2Gi\"}")
                .doesNotContain("ascend-npu");
    }

    @Test
    void eachComponentOfAnInferenceServiceGetsItsClaim() throws IOException {
        FakeCluster.Result result = convert("""
        apiVersion: serving.kserve.io/v1beta1
        kind: InferenceService
        metadata: {name: llm, annotations: {huawei.com/vnpu-mode: hami-core}}
        spec:
          predictor:
            minReplicas: 1
            model: {runtime: vllm, resources: {limits: {huawei.com/Ascend910B4: 1, huawei.com/Ascend910B4-memory: 4096}}}
          transformer: {containers: [{name: a, resources: {limits: {huawei.com/Ascend910B4: 1, huawei.com/Ascend910B4-memory: 4096}}}]}
          explainer: {art: {type: SquareAttack}}
        """.getBytes(UTF_8));

        String[] documents = result.out().split("---\n", -1);
        assertThat(result).extracting("exitCode", "err").containsExactly(0, "");
        assertThat(documents[0]).contains("ascend-share");
        assertThat(read(documents[1]).path("spec")).isEqualTo(read("""
        predictor:
          minReplicas: 1
          model: {runtime: vllm, resources: {claims: [{name: npu-0}]}}
          resourceClaims: [{name: npu-0, resourceClaimTemplateName: %1$s}]
        transformer:
          containers: [{name: a, resources: {claims: [{name: npu-0}]}}]
          resourceClaims: [{name: npu-0, resourceClaimTemplateName: %1$s}]
        explainer: {art: {type: SquareAttack}}
        """.formatted(
                        read(documents[0]).at("/metadata/name").asString())));
    }

    @Test
    void whatIsLeftIsListedAndFailsTheCommand() throws IOException {
        FakeCluster.Result result = convert("""
        kind: ResourceQuota
        metadata: {name: npus}
        spec: {hard: {requests.huawei.com/Ascend910: 0}}
        ---
        kind: Workflow
        metadata: {name: flow}
        spec:
          podSpecPatch: '{"containers": [{"resources": {"limits": {"huawei.com/npu": 1}}}]}'
          templates: [{container: {resources: {limits: {huawei.com/Ascend910: 1, huawei.com/Ascend310: 0}}}}]
        ---
        kind: ClusterQueue
        metadata: {name: team}
        spec: {resourceGroups: [{coveredResources: [cpu, huawei.com/Ascend910]}]}
        ---
        kind: PodGroup
        spec: {minResources: {huawei.com/Ascend910: 2, cpu: 1}}
        ---
        kind: Pod
        metadata: {labels: {npu.ascend-dra.io/translate: "false"}}
        spec: {containers: [{name: a, resources: {limits: {huawei.com/Ascend910: 1}}}]}
        ---
        kind: Pod
        metadata: {annotations: {huawei.com/Ascend910: Ascend910-0}}
        """.getBytes(UTF_8));

        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(result.out().split("---\n", -1)).hasSize(6);
        assertThat(result.err().lines().map(line -> line.replaceFirst(";.*", "")))
                .containsExactly(
                        "Warning: PodGroup: huawei.com/Ascend910 was removed from spec.minResources, since its pods now have claims",
                        "Not converted: ResourceQuota npus: spec.hard still has requests.huawei.com/Ascend910",
                        "Not converted: Workflow flow: spec still has huawei.com/npu in podSpecPatch",
                        "Not converted: Workflow flow: spec.templates[0].container.resources.limits still has huawei.com/Ascend910",
                        "Not converted: ClusterQueue team: spec.resourceGroups[0] still has huawei.com/Ascend910 in coveredResources");
    }

    @Test
    void aRayClusterIsToldToNameItsNpus() throws IOException {
        String cluster = """
        apiVersion: ray.io/v1
        kind: RayCluster
        spec: {workerGroupSpecs: [{template: {spec: {containers: [{name: a, resources: {limits: {huawei.com/Ascend910: 2}}}]}}}]}
        """;

        assertThat(convert(cluster.getBytes(UTF_8)).err())
                .contains("spec.workerGroupSpecs[0].template", "rayStartParams.resources", "\"NPU\"");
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
