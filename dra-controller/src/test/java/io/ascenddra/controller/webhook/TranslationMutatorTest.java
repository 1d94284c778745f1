package io.ascenddra.controller.webhook;

import static io.ascenddra.translation.Manifests.pod;
import static io.ascenddra.translation.Manifests.yaml;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.cache.VendorNode;
import io.ascenddra.controller.translation.OtherPlugins;
import io.ascenddra.translation.request.ClusterHardware;
import io.fabric8.kubernetes.api.model.Node;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

class TranslationMutatorTest {
    private static final JsonNode NONE = MissingNode.getInstance();
    private static final String JOB = """
            metadata: {labels: {fault-scheduling: force}}
            spec:
              tasks:
                - template:
                    spec:
                      schedulerName: volcano
                      containers: [{name: train, resources: {limits: {~Ascend910: 16}, requests: {~Ascend910: 16}}}]
            """;

    private final List<String> stored = new ArrayList<>();
    private final List<VendorNode> theirs = new ArrayList<>();
    private final List<TestNode> ours = new ArrayList<>();
    private final TranslationMutator admission = new TranslationMutator(
            Fixtures.DEFAULTS,
            () -> ClusterHardware.UNKNOWN,
            "volcano"::equals,
            new OtherPlugins(
                    () -> theirs, () -> ours.stream().map(node -> node.build().state())),
            (namespace, name, claim) -> stored.add(name));

    @Test
    void aDryRunGetsTheSameAnswerAndStoresNothing() {
        AdmissionResult dry =
                admission.pod(new AdmissionRequest("u", "CREATE", "Pod", "ml", true, pod("~npu: 1", ""), NONE, NONE));

        assertThat(stored).isEmpty();
        assertThat(admission.pod(create(pod("~npu: 1", "")))).isEqualTo(dry);
        assertThat(stored)
                .containsExactly(dry.changed()
                        .at("/spec/resourceClaims/0/resourceClaimTemplateName")
                        .asString());
    }

    @Test
    void anAscendJobsTemplatesGetItsSizeWhichThenCannotChange() {
        String job = """
                metadata: {labels: {~scheduler.softShareDev.aicoreQuota: '4', ~scheduler.softShareDev.hbmQuota: '2048'}}
                spec: {replicaSpecs: {Master: {template: {spec: {containers: [{name: a, resources: {limits: {~Ascend910: 4}}}]}}}}}
                """;
        JsonNode admitted = admission.ascendJob(create(yaml(job))).changed();
        JsonNode template = admitted.at("/spec/replicaSpecs/Master/template");

        assertThat(template.path("spec")).isEqualTo(yaml(job).at("/spec/replicaSpecs/Master/template/spec"));
        assertThat(template.path("metadata")).isEqualTo(yaml(job).path("metadata"));
        assertThat(admission
                        .ascendJob(new AdmissionRequest(
                                "u", "UPDATE", "AscendJob", "ml", false, yaml(job), admitted, NONE))
                        .changed())
                .isEqualTo(admitted);
        assertThatThrownBy(() -> admission.ascendJob(new AdmissionRequest(
                        "u", "UPDATE", "AscendJob", "ml", false, yaml(job.replace("2048", "4096")), admitted, NONE)))
                .hasMessageContaining("delete the Job and create it again");
    }

    @Test
    void aVolcanoJobLosesItsLegacyResourcesAndItsPodsCreateTheTemplates() {
        AdmissionResult verdict = admission.volcanoJob(create(yaml(JOB)));
        JsonNode template = verdict.changed().at("/spec/tasks/0/template");

        assertThat(template.at("/spec/containers/0/resources").propertyNames()).containsExactly("claims");
        assertThat(template.at("/spec/schedulerName").asString()).isEqualTo("volcano");
        assertThat(verdict.warnings()).singleElement().asString().startsWith("fault-scheduling is not honoured");
        assertThat(stored).isEmpty();

        admission.pod(create(template));
        assertThat(stored)
                .containsExactly(template.at("/spec/resourceClaims/0/resourceClaimTemplateName")
                        .asString());
    }

    @Test
    void anUpdateLeavesAJobsTemplatesAsTheyWereStored() {
        JsonNode translated = admission.volcanoJob(create(yaml(JOB))).changed();

        assertThat(admission.volcanoJob(update(yaml(JOB), translated)).changed())
                .isEqualTo(translated);
        assertThat(admission.volcanoJob(update(yaml(JOB), yaml(JOB))).changed()).isEqualTo(yaml(JOB));
    }

    @Test
    void theLabelsOfAVolcanoJobSizeItsPodsButDoNotChangeAStoredTemplate() {
        JsonNode labelled = yaml(JOB.replace(
                "fault-scheduling: force",
                "~scheduler.softShareDev.aicoreQuota: '16', ~scheduler.softShareDev.hbmQuota: '2048'"));
        JsonNode cards = admission.volcanoJob(create(yaml(JOB))).changed();

        JsonNode shares = admission.volcanoJob(create(labelled)).changed();

        assertThat(shares.at("/spec/tasks/0/template/spec/resourceClaims"))
                .isNotEqualTo(cards.at("/spec/tasks/0/template/spec/resourceClaims"));
        assertThat(shares.at("/spec/tasks/0/template/metadata/labels").propertyNames())
                .contains("huawei.com/scheduler.softShareDev.aicoreQuota");
        assertThat(admission.volcanoJob(update(labelled, shares)).changed()).isEqualTo(shares);
        assertThatThrownBy(() -> admission.volcanoJob(update(labelled, cards)))
                .hasMessageContaining("delete the Job and create it again");
        JsonNode storedAsCards = ((ObjectNode) cards.deepCopy()).set("metadata", labelled.get("metadata"));
        assertThat(admission.volcanoJob(update(labelled, storedAsCards)).changed())
                .isEqualTo(storedAsCards);
    }

    @Test
    void aNewPodThatNamesItsNodeIsRefusedAndABoundOneMayBeAppliedAgain() {
        ObjectNode pod = pod("~npu: 1", "");
        JsonNode translated = admission.pod(create(pod)).changed();
        pod.withObjectProperty("spec").put("nodeName", "node-1");

        assertThatThrownBy(() -> admission.pod(create(pod)))
                .hasMessageContaining("use nodeSelector: {kubernetes.io/hostname: node-1}");
        assertThat(admission.pod(update(pod, translated)).changed().at("/spec/resourceClaims"))
                .isEqualTo(translated.at("/spec/resourceClaims"));
    }

    @Test
    void aPodGroupStopsWaitingForLegacyResources() {
        assertThat(admission
                        .podGroup(create(yaml("spec: {minResources: {cpu: 4, ~Ascend910: 16}}")))
                        .changed())
                .isEqualTo(yaml("spec: {minResources: {cpu: 4}}"));
    }

    @Test
    void aWorkloadIsRefusedOnlyForATemplateThatIsNewAndHasNotOptedOut() {
        JsonNode bad = yaml("spec: {template: %s}".formatted(pod("~Ascend910: 99", "")));
        JsonNode excused = yaml("spec: {template: %s}"
                .formatted(pod("~Ascend910: 99", "labels: {npu.ascend-dra.io/translate: 'false'}")));

        assertThatThrownBy(() -> admission.workload(create(bad)))
                .hasMessageStartingWith("spec.template: container main: ");
        assertThat(admission.workload(update(bad, bad))).isEqualTo(AdmissionResult.ALLOWED);
        assertThat(admission.workload(create(excused))).isEqualTo(AdmissionResult.ALLOWED);
    }

    @ParameterizedTest
    @CsvSource({"'~npu: 1', 1m", "'~npu: 1, memory: 1Gi', ''"})
    void aVolcanoPodIsNeverLeftWithNoRequest(String limits, String cpu) {
        ObjectNode pod = pod(limits, "");
        pod.withObjectProperty("spec").put("schedulerName", "volcano");

        assertThat(admission
                        .pod(create(pod))
                        .changed()
                        .at("/spec/containers/0/resources/requests/cpu")
                        .asString(""))
                .isEqualTo(cpu);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            none     | ~Ascend910: 1  |                              | false
            stopped  | ~Ascend910: 1  |                              | false
            withheld | ~Ascend910: 1  |                              | false
            310P3    | ~Ascend910: 1  |                              | false
            910B4    | ~Ascend910: 8  |                              | false
            910B4    | ~Ascend910: 99 |                              | false
            910B4    | ~Ascend910: 1  | nodeSelector: {pool: old}    | false
            910B4    | ~Ascend910: 1  | nodeName: old                | false
            910B4    | ~Ascend910: 1  |                              | true
            none     | ~Ascend910: 1  | nodeSelector: {pool: coming} | true
            none     | ~npu: 1        |                              | true
            """)
    void aPodIsLeftAsItIsWhileOnlyAnotherPluginsNodesCanRunIt(
            String ourNode, String limits, String spec, boolean translated) {
        addRestartingPluginOnACordonedNode();
        switch (ourNode) {
            case "none" -> {}
            case "stopped" -> ours.add(TestNode.of(4, "910B4").stopped());
            case "withheld" -> ours.add(TestNode.of(4, "910B4").beside("huawei.com/Ascend910"));
            default -> ours.add(TestNode.of(4, ourNode));
        }
        ObjectNode pod = pod(limits, "");
        pod.withObjectProperty("spec").setAll(yaml("{" + requireNonNullElse(spec, "") + "}"));

        assertThat(pod.equals(admission.pod(create(pod)).changed())).isEqualTo(!translated);
        assertThat(stored).hasSize(translated ? 1 : 0);
    }

    @Test
    void volcanosObjectsAreLeftToAnotherPluginTooUnlessTheyWereTranslated() {
        JsonNode translated = admission.volcanoJob(create(yaml(JOB))).changed();
        JsonNode group = yaml("spec: {minResources: {~Ascend910: 16}}");
        addRestartingPluginOnACordonedNode();

        assertThat(admission.volcanoJob(create(yaml(JOB))).changed()).isEqualTo(yaml(JOB));
        assertThat(admission.podGroup(create(group)).changed()).isEqualTo(group);
        assertThat(admission.volcanoJob(update(yaml(JOB), translated)).changed())
                .isEqualTo(translated);
    }

    private void addRestartingPluginOnACordonedNode() {
        theirs.add(VendorNode.of(TestClaims.YAML.unmarshal("""
                metadata: {name: old, labels: {pool: old}}
                spec: {unschedulable: true}
                status: {capacity: {huawei.com/Ascend910: 8}, allocatable: {huawei.com/Ascend910: 0}}
                """, Node.class), Fixtures.DEFAULTS.legacy()));
    }

    private static AdmissionRequest create(JsonNode object) {
        return new AdmissionRequest("u", "CREATE", "", "ml", false, object, NONE, NONE);
    }

    private static AdmissionRequest update(JsonNode object, JsonNode old) {
        return new AdmissionRequest("u", "UPDATE", "", "ml", false, object, old, NONE);
    }

    @Test
    void aContainerThatALaterWebhookAddsIsTranslatedOnReinvocationAndRefusedWithoutIt() {
        JsonNode pod = admission.pod(create(pod("~npu: 1", ""))).changed();
        assertThat(admission.finalPod(create(pod))).isEqualTo(AdmissionResult.ALLOWED);
        pod.withArray("/spec/containers").add(yaml("{name: sidecar, resources: {limits: {~npu: 2}}}"));

        assertThatThrownBy(() -> admission.finalPod(create(pod))).hasMessageContaining("another webhook added");
        assertThat(admission.pod(create(pod)).changed().at("/spec/containers").valueStream())
                .map(container -> container.at("/resources/claims").size())
                .containsExactly(1, 1);
    }
}
