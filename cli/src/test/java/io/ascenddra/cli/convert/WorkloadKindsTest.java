package io.ascenddra.cli.convert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.translation.request.ClusterHardware;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The shapes in which other projects hold a pod. {@code NPU} stands for limits of one card. */
class WorkloadKindsTest {
    private static final String CLAIMED = "resources: {claims: [{name: npu-0}]}";

    private final List<String> warnings = new ArrayList<>();
    private final Converter converter = new Converter(Fixtures.DEFAULTS, ClusterHardware.UNKNOWN, warnings::add);

    private static JsonNode read(String text) {
        return ManifestReader.parse(
                        "test",
                        "---\n"
                                + text.replace("NPU", "resources: {limits: {~Ascend910B4: 1}}")
                                        .replace("~", "huawei.com/"))
                .get(0)
                .object();
    }

    /** The templates, and last the object. */
    private List<JsonNode> convert(String text) {
        return converter.convert(new Document("test", read(text), null)).stream()
                .map(Document::object)
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            leaderworkerset.x-k8s.io/v1 | LeaderWorkerSet     | leaderWorkerTemplate: {workerTemplate: {spec: {POD}}}  | /leaderWorkerTemplate/workerTemplate/spec
            kubeflow.org/v1             | PyTorchJob          | pytorchReplicaSpecs: {Worker: {template: {spec: {POD}}}} | /pytorchReplicaSpecs/Worker/template/spec
            ray.io/v1                   | RayJob              | rayClusterSpec: {headGroupSpec: {template: {spec: {POD}}}} | /rayClusterSpec/headGroupSpec/template/spec
            argoproj.io/v1alpha1        | Rollout             | template: {spec: {POD}}       | /template/spec
            serving.kserve.io/v1alpha1  | LLMInferenceService | prefill: {worker: {POD}}      | /prefill/worker
            serving.kserve.io/v1alpha1  | ServingRuntime      | POD                           | ''
            """)
    void aPodIsFoundWhereverItIsAndIsSizedByItsOwnersLabels(String version, String kind, String spec, String pointer) {
        List<JsonNode> result = convert("{apiVersion: %s, kind: %s, metadata: {labels: {%s}}, spec: {%s}}"
                .formatted(
                        version,
                        kind,
                        "~scheduler.softShareDev.aicoreQuota: '4', ~scheduler.softShareDev.hbmQuota: '2048'",
                        spec.replace("POD", "containers: [{name: a, resources: {limits: {~Ascend910: 4}}}]")));

        assertThat(result.get(0).toString()).contains("{\"cores\":\"4\",\"memory\":\"2Gi\"}");
        assertThat(result.get(1).at("/spec" + pointer))
                .isEqualTo(read(
                        "{containers: [{name: a, %s}], resourceClaims: [{name: npu-0, resourceClaimTemplateName: %s}]}"
                                .formatted(CLAIMED, result.get(0).at("/metadata/name"))));
        assertThat(converter.leftovers()).isEmpty();
    }

    @Test
    void everyFormOfAnArgoTemplateGetsItsClaimsInAPatch() {
        String workflow = """
                apiVersion: argoproj.io/v1alpha1
                kind: CronWorkflow
                spec:
                  workflowSpec:
                    templates:
                      - {container: {image: a, %1$s}%2$s}
                      - {script: {source: a, %1$s}%2$s}
                      - {containerSet: {containers: [{name: a}, {name: b, %1$s}]}%2$s}
                      - {container: {image: a}, initContainers: [{name: a, %1$s}], sidecars: [{name: b, %1$s}]%2$s}
                      - steps: [[{inline: {container: {%1$s}%2$s}}]]
                      - dag: {tasks: [{inline: {container: {%1$s}%2$s}}]}
                      - {container: {image: plain}}
                """;
        List<JsonNode> result = convert(workflow.formatted("NPU", ""));
        String patch = ", podSpecPatch: '{\"resourceClaims\":[{\"name\":\"npu-0\",\"resourceClaimTemplateName\":%s}]}'"
                .formatted(result.get(0).at("/metadata/name"));

        assertThat(result).hasSize(2).last().isEqualTo(read(workflow.formatted(CLAIMED, patch)));
        assertThat(converter.leftovers()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"hostname: {{inputs.parameters.a}}", " { \"hostname\": \"{{inputs.parameters.a}}\"}"})
    void anArgoPatchKeepsItsVariablesAndTheWorkflowsSettingsApply(String patch) {
        List<JsonNode> result = convert("""
                apiVersion: argoproj.io/v1alpha1
                kind: Workflow
                spec:
                  schedulerName: hami-scheduler
                  podMetadata: {annotations: {~vnpu-mode: hami-core}}
                  resourceClaims: [{name: npu-0, resourceClaimName: nic}]
                  templateDefaults: {podSpecPatch: '%s'}
                  templates: [{container: {resources: {limits: {~Ascend910B4: 1, ~Ascend910B4-memory: 4096}}}}]
                """.formatted(patch));
        JsonNode template = result.get(1).at("/spec/templates/0");

        assertThat(result.get(0).toString()).contains("ascend-share");
        assertThat(template.path("schedulerName").asString()).isEqualTo("default-scheduler");
        assertThat(read(template.path("podSpecPatch").asString().replace("{{inputs.parameters.a}}", "host")))
                .isEqualTo(read("{hostname: host, resourceClaims: [{name: npu-1, resourceClaimTemplateName: %s}]}"
                        .formatted(result.get(0).at("/metadata/name"))));
    }

    @Test
    void aMisspeltNameInAnArgoTemplateIsRefused() {
        assertThatThrownBy(
                        () -> convert(
                                "{apiVersion: argoproj.io/v1alpha1, kind: Workflow, spec: {templates: [{script: {resources: {limits: {~Acsend910: 1}}}}]}}"))
                .hasMessageContainingAll("spec.templates[0]: container main", "the nearest is huawei.com/Ascend910");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            argoproj.io/v1alpha1 | Workflow | templates: [{container: {NPU}, podSpecPatch: '{{inputs.parameters.all}}'}] | rewrite it by hand
            argoproj.io/v1alpha1 | Workflow | templates: [{container: {NPU}}], podSpecPatch: '~Ascend910B4-memory: 1' | Ascend910B4-memory in podSpecPatch
            argoproj.io/v1alpha1 | Workflow | podSpecPatch: '{"~Acsend910": 1}'                  | the nearest is huawei.com/Ascend910
            argoproj.io/v1alpha1 | ClusterWorkflowTemplate | templates: [{container: {NPU}}]      | serves one namespace
            serving.kserve.io/v1alpha1 | ClusterServingRuntime | containers: [{name: a, NPU}]    | serves one namespace
            serving.kserve.io/v1beta1 | InferenceService | predictor: {model: {NPU}, workerSpec: {}} | spec.predictor.model.resources.limits
            trainer.kubeflow.org/v1alpha1 | TrainJob | trainer: {resourcesPerNode: {limits: {~npu: 1}}} | spec.trainer.resourcesPerNode.limits
            v1 | ConfigMap | values: 'limits: {~npu: 1}'                                         | huawei.com/npu in values
            v1 | ResourceQuota | hard: {requests.~Acsend910: 1}                                  | the nearest is huawei.com/Ascend910
            scheduling.volcano.sh/v1beta1 | PodGroup | minResources: {~Acsend910: 1}             | the nearest is huawei.com/Ascend910
            """)
    void whatCannotBeRewrittenStaysAndIsListed(String version, String kind, String spec, String message) {
        String object = "{apiVersion: %s, kind: %s, spec: {%s}}".formatted(version, kind, spec);

        assertThat(convert(object)).containsExactly(read(object));
        assertThat(String.join("\n", converter.leftovers())).contains(message);
    }

    @Test
    void anAscendJobKeepsItsResourceAndItsTemplatesGetItsSize() {
        String size =
                "metadata: {labels: {~scheduler.softShareDev.aicoreQuota: '4', ~scheduler.softShareDev.hbmQuota: '2048'}}, ";
        String job = "{apiVersion: mindxdl.gitee.com/v1, kind: AscendJob, " + size
                + "spec: {replicaSpecs: {Master: {template: {%sspec: {containers: [{name: a, resources: {limits: {~Ascend910: %d}}}]}}}}}}";

        assertThat(convert(job.formatted("", 4))).containsExactly(read(job.formatted(size, 4)));
        assertThat(converter.leftovers()).singleElement().asString().contains("has no field for claims");
        assertThatThrownBy(() -> convert(job.formatted("", 5))).hasMessageContaining("must be that too");
    }

    @Test
    void anObjectWithoutANameIsListedByItsGenerateName() {
        convert("{kind: TrainJob, metadata: {generateName: tune-}, spec: {NPU}}");

        assertThat(converter.leftovers()).singleElement().asString().startsWith("TrainJob tune-: spec.resources");
    }

    @Test
    void aGangsMinimumLosesItsLegacyNamesWithAWarning() {
        assertThat(convert("{kind: PodGroup, spec: {minResources: {~Ascend910: 2, cpu: 1}}}"))
                .containsExactly(read("{kind: PodGroup, spec: {minResources: {cpu: 1}}}"));
        assertThat(convert("{kind: PyTorchJob, spec: {runPolicy: {schedulingPolicy: {minResources: {~Ascend910: 2}}}}}")
                        .toString())
                .doesNotContain("huawei");

        assertThat(warnings).hasSize(2).allMatch(text -> text.contains("huawei.com/Ascend910 was removed from spec."));
    }
}
