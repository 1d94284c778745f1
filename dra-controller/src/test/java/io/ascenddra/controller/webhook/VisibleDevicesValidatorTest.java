package io.ascenddra.controller.webhook;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ascenddra.api.Fixtures;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.cache.VendorNode;
import io.ascenddra.controller.translation.OtherPlugins;
import io.ascenddra.translation.Manifests;
import io.fabric8.kubernetes.api.model.Node;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

class VisibleDevicesValidatorTest {
    private static final OtherPlugins NO_OTHERS = new OtherPlugins(List::of, Stream::empty);

    private static final JsonNode NONE = MissingNode.getInstance();

    @AutoClose
    private final MockCluster cluster = new MockCluster();

    private Throwable refusal(OtherPlugins others, String operation, String spec) {
        JsonNode pod = Manifests.yaml("spec: {%s}".formatted(spec));
        return catchThrowable(() -> new VisibleDevicesValidator(
                        cluster.client, TestClaims.RESOLVER, Fixtures.DEFAULTS.legacy(), others)
                .pod(new AdmissionRequest("u", operation, "Pod", "ml", false, pod, NONE, NONE)));
    }

    private static String container(String value, String fields) {
        return "[{name: main, env: [{name: ASCEND_VISIBLE_DEVICES, %s}], %s}]"
                .formatted(value, requireNonNullElse(fields, ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            value: '3'                            |                                                                   | true
            valueFrom: {fieldRef: {fieldPath: a}} |                                                                   | true
            value: '3'                            | resources: {claims: [{name: gpu}]}                                | true
            value: '3'                            | resources: {limits: {~Ascend910: 0, ~ub_rdma: 1}}                 | true
            value: '3'                            | resources: {limits: {deviceclass.resource.kubernetes.io/gpu: 1}}  | true
            value: '3'                            | resources: {limits: {deviceclass.resource.kubernetes.io/card: 1}} | false
            value: '3'                            | resources: {limits: {~Ascend910: 1}}                              | false
            value: '3'                            | resources: {claims: [{name: card}]}                               | false
            value: '3'                            | securityContext: {privileged: true}                               | false
            value: void                           |                                                                   | false
            value: ''                             |                                                                   | false
            """)
    void onlyAContainerThatNamesChipsAndRequestsNoneIsRefused(String value, String fields, boolean refused) {
        List.of("gpu", "card")
                .forEach(name -> cluster.client
                        .resource(TestClaims.claim(name, "deviceClassName: " + name))
                        .create());
        String claims = "resourceClaims: [{name: gpu, resourceClaimName: gpu}, {name: card, resourceClaimName: card}]";

        assertThat(String.valueOf(refusal(NO_OTHERS, "CREATE", claims + ", containers: " + container(value, fields))))
                .contains(refused ? "container main: ASCEND_VISIBLE_DEVICES is set" : "null");
    }

    @Test
    void initAndEphemeralContainersAreCheckedToo() {
        assertThat(refusal(NO_OTHERS, "CREATE", "containers: [], initContainers: " + container("value: '3'", "")))
                .hasMessageContaining("requests no NPU");
        assertThat(refusal(NO_OTHERS, "UPDATE", "containers: [], ephemeralContainers: " + container("value: '3'", "")))
                .hasMessageContaining("requests no NPU");
    }

    @Test
    void aWorkloadIsRefusedWhenItsTemplateChangesButCanStillBeScaled() {
        JsonNode workload =
                Manifests.yaml("spec: {template: {spec: {containers: %s}}}".formatted(container("value: '3'", "")));
        VisibleDevicesValidator validator =
                new VisibleDevicesValidator(cluster.client, TestClaims.RESOLVER, Fixtures.DEFAULTS.legacy(), NO_OTHERS);

        assertThat(catchThrowable(() -> validator.pod(new AdmissionRequest(
                        "u", "UPDATE", "Deployment", "ml", false, workload, Manifests.yaml("spec: {}"), NONE))))
                .hasMessageStartingWith("spec.template: container main: ASCEND_VISIBLE_DEVICES is set");
        assertThat(validator.pod(
                        new AdmissionRequest("u", "UPDATE", "Deployment", "ml", false, workload, workload, NONE)))
                .isEqualTo(AdmissionResult.ALLOWED);
    }

    @Test
    void aPodThatMayRunOnAnotherPluginsNodeIsAdmitted() {
        Node old = TestClaims.YAML.unmarshal(
                "metadata: {name: old}\nstatus: {allocatable: {huawei.com/Ascend910: 8}}", Node.class);
        OtherPlugins others =
                new OtherPlugins(() -> List.of(VendorNode.of(old, Fixtures.DEFAULTS.legacy())), Stream::empty);
        String containers = "containers: " + container("value: '3'", "");

        assertThat(refusal(others, "CREATE", containers)).isNull();
        assertThat(refusal(others, "CREATE", "nodeName: ours, " + containers)).hasMessageContaining("requests no NPU");
    }
}
