package io.ascenddra.controller.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.RefusedException;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.translation.Manifests;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

class ClaimUseValidatorTest {
    private static final JsonNode NONE = MissingNode.getInstance();

    @AutoClose
    private final MockCluster cluster = new MockCluster();

    @BeforeEach
    void createClaims() {
        Stream.of(
                        TestClaims.claim("gpu", "deviceClassName: gpu"),
                        TestClaims.claim("cards", "deviceClassName: card, count: 2"),
                        TestClaims.claim("all", "deviceClassName: card, allocationMode: All"),
                        TestClaims.claimOf(
                                "two",
                                "requests: [{name: a, exactly: {deviceClassName: card}}, {name: b, firstAvailable: [{name: x, deviceClassName: card, count: 2}, {name: z, deviceClassName: card}]}]"))
                .forEach(claim -> cluster.client.resource(claim).create());
    }

    private static String pod(String claim, String uses, String visible) {
        return "spec: {resourceClaims: [{name: npu, resourceClaimName: %s}], containers: [{name: main, resources: {claims: [%s]}, env: [{name: ASCEND_RT_VISIBLE_DEVICES, value: '%s'}]}]}"
                .formatted(claim, uses, visible);
    }

    private String answer(String object, JsonNode old) {
        try {
            return new ClaimUseValidator(cluster.client, TestClaims.RESOLVER)
                    .check(new AdmissionRequest("u", "CREATE", "Pod", "ml", false, Manifests.yaml(object), old, NONE))
                    .warnings()
                    .toString();
        } catch (RefusedException e) {
            return "refused: " + e.getMessage();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cards | ''                      | ''  | [no container names claim npu, so the pod holds NPUs that it cannot use; add resources.claims: [{name: npu}]
            two   | {name: npu, request: a} | ''  | [no container names request b of claim npu
            two   | {name: npu}             | 2   | []
            gpu   | ''                      | ''  | []
            later | ''                      | ''  | []
            cards | {name: npu}             | 0,7 | refused: container main: ASCEND_RT_VISIBLE_DEVICES is '0,7'
            two   | {name: npu}             | 3   | refused: container main
            cards | {name: npu}             | 0,1,2 | [container main: ASCEND_RT_VISIBLE_DEVICES is '0,1,2'
            all   | {name: npu}             | 7   | []
            later | {name: npu}             | 7   | []
            gpu   | {name: npu}             | 7   | []
            """)
    void onlyClaimsOfNpusAreChecked(String claim, String uses, String visible, String expected) {
        assertThat(answer(pod(claim, uses, visible), NONE)).startsWith(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            resourceClaimTemplateName: card | refused: spec.template: spec.nodeName bypasses the scheduler
            resourceClaimTemplateName: gpu  | []
            resourceClaimName: cards        | []
            """)
    void nodeNameIsRefusedBesideAnNpuClaimThatOnlyThisPodCanHaveAllocated(String source, String expected) {
        for (String name : List.of("card", "gpu")) {
            cluster.client
                    .resource(TestClaims.YAML.unmarshal(
                            "metadata: {name: %s, namespace: ml}\nspec: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: %<s}}]}}}"
                                    .formatted(name),
                            ResourceClaimTemplate.class))
                    .create();
        }
        String workload =
                "spec: {template: {spec: {nodeName: a, resourceClaims: [{name: npu, %s}], containers: [{resources: {claims: [{name: npu}]}}]}}}";

        assertThat(answer(workload.formatted(source), NONE)).startsWith(expected);
    }

    @Test
    void anExtendedResourceBesideAClaimLeavesTheNumberOfChipsOpen() {
        String both = pod("cards", "{name: npu}", "2,3")
                .replace("resources: {", "resources: {limits: {huawei.com/Ascend910: 2}, ");

        assertThat(answer(both, NONE)).isEqualTo("[]");
    }

    @Test
    void aWorkloadIsCheckedWhenItsTemplateChanges() {
        String workload = "spec: {template: {%s}}".formatted(pod("cards", "", ""));

        assertThat(answer(workload, NONE)).contains("no container names claim npu");
        assertThat(answer(workload, Manifests.yaml(workload))).isEqualTo("[]");
    }
}
