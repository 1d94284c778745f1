package io.ascenddra.controller.webhook;

import static io.ascenddra.translation.Manifests.pod;
import static io.ascenddra.translation.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.translation.request.ClusterHardware;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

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
    private final TranslationMutator admission = new TranslationMutator(
            Fixtures.DEFAULTS,
            () -> ClusterHardware.UNKNOWN,
            name -> false,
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
    void aVolcanoJobLosesItsLegacyResourcesAndItsPodsCreateTheTemplates() {
        AdmissionResult verdict = admission.volcanoJob(create(yaml(JOB)));
        JsonNode template = verdict.changed().at("/spec/tasks/0/template");

        assertThat(template.at("/spec/containers/0/resources").propertyNames()).containsExactly("claims");
        assertThat(template.at("/spec/schedulerName").asString()).isEqualTo("volcano");
        assertThat(verdict.warnings())
                .satisfiesExactly(
                        first -> assertThat(first).startsWith("fault-scheduling is not honoured"),
                        second -> assertThat(second).endsWith("add a cpu or memory request"));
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

    private static AdmissionRequest create(JsonNode object) {
        return new AdmissionRequest("u", "CREATE", "", "ml", false, object, NONE, NONE);
    }

    private static AdmissionRequest update(JsonNode object, JsonNode old) {
        return new AdmissionRequest("u", "UPDATE", "", "ml", false, object, old, NONE);
    }
}
