package io.ascenddra.controller.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemandTest {
    private static final SelectorEvaluator SELECTORS = new SelectorEvaluator();
    private static final KubernetesSerialization YAML = new KubernetesSerialization();
    private static final String TYPE =
            "device.driver == 'npu.ascend-dra.io' && device.attributes['npu.ascend-dra.io'].type";
    private static final Map<String, String> CLASSES = Map.of(
            "card", TYPE + " == 'card'",
            "share", TYPE + " == 'share'",
            "gold", "device.attributes['npu.ascend-dra.io'].model == '910B4' && " + TYPE + " == 'share'",
            "anything", "device.driver == 'npu.ascend-dra.io'",
            "gpu", "device.driver == 'gpu.example.com'");
    private static final String UNSCHEDULABLE = "conditions: [{type: PodScheduled, status: 'False'}]";

    private static Optional<PendingPod> demand(String request, String spec, String status) {
        ResourceClaim claim =
                YAML.unmarshal("spec: {devices: {requests: [{name: r, " + request + "}]}}", ResourceClaim.class);
        Pod pod = YAML.unmarshal(
                "metadata: {namespace: ml, name: p, uid: p}\nspec: {resourceClaims: [{name: c, resourceClaimName: c}], %s}\nstatus: {%s}"
                        .formatted(spec, status),
                Pod.class);
        Function<String, DeviceClass> classes = name -> CLASSES.containsKey(name)
                ? YAML.unmarshal(
                        "spec: {selectors: [{cel: {expression: \"" + CLASSES.get(name) + "\"}}]}", DeviceClass.class)
                : null;
        return new Demand(SELECTORS, Map.of("ml/c", claim), classes).of(pod);
    }

    @ParameterizedTest
    @CsvSource({"share, 1", "gold, 1", "card, 0", "anything, 0", "gpu, -1", "missing, -1"})
    void aRequestWantsAShareIfItsClassTakesSharesAndNoCards(String deviceClass, int shares) {
        assertThat(demand("exactly: {deviceClassName: " + deviceClass + "}", "", "")
                        .map(pod -> pod.steered().size())
                        .orElse(-1))
                .isEqualTo(shares);
    }

    @Test
    void aFallbackShareIsWantedOnlyOnceTheFirstChoiceHasFailed() {
        String request =
                "firstAvailable: [{name: a, deviceClassName: card}, {name: b, deviceClassName: share, capacity: {requests: {memory: 8Gi}}}]";
        assertThat(demand(request, "", "").orElseThrow().steered()).isEmpty();
        assertThat(demand(request, "", UNSCHEDULABLE)
                        .orElseThrow()
                        .steered()
                        .get(0)
                        .get(0))
                .extracting("quota")
                .isEqualTo(new ShareSize(0, Bytes.parse("8Gi")));
    }

    @Test
    void aGatedPodWaitsForNothingYet() {
        assertThat(demand("exactly: {deviceClassName: share}", "schedulingGates: [{name: quota}]", ""))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            tolerations: [{operator: Exists}]                                  => true
            tolerations: [{key: npu, value: 'yes', effect: NoSchedule}]        => true
            tolerations: [{key: npu, value: 'no'}]                             => false
            tolerations: []                                                    => false
            tolerations: [{operator: Exists}], nodeSelector: {rack: '8'}       => false
            matchExpressions: [{key: rack, operator: Gt, values: ['6']}]       => true
            matchExpressions: [{key: rack, operator: NotIn, values: ['7']}]    => false
            matchExpressions: [{key: zone, operator: DoesNotExist}]            => true
            matchFields: [{key: metadata.name, operator: In, values: [other]}] => false
            """)
    void aPodReachesTheNodesThatTheSchedulerWouldLetItUse(String rule, boolean reaches) {
        String spec = rule.startsWith("match")
                ? "tolerations: [{operator: Exists}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{"
                        + rule + "}]}}}"
                : rule;
        NodeState node = new NodeState(
                "n",
                "",
                Map.of("rack", "7"),
                List.of(new Taint("NoSchedule", "npu", null, "yes")),
                true,
                NodeReport.unavailable("", ""),
                Set.of());
        assertThat(demand("exactly: {deviceClassName: share}", spec, "")
                        .orElseThrow()
                        .reach()
                        .includes(node))
                .isEqualTo(reaches);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            A.model in ['910B3', '910B2']                                    => false
            A.model.lowerAscii().startsWith('910b')                          => true
            A.index > 0                                                      => false
            cel.bind(npu, A, npu.linkGroup == 1)                             => false
            A.driverVersion.isLessThan(semver('25.5.0'))                     => false
            A.driverVersion.isGreaterThan(semver('25.10.0'))                 => false
            C.memory.compareTo(quantity('28Gi')) >= 0                        => true
            C.memory.compareTo(quantity('60Gi')) >= 0                        => false
            device.attributes['resource.kubernetes.io'].pcieRoot == 'pci0:1' => false
            A.model.matches('^310P[0-9]{1,2}')                               => false
            A.model.matches('((a{1000}){1000})' + '{1000}')                  => true
            C.memory.isGreaterThan(quantity('1e999999999'))                  => false
            aFunctionOfTomorrow(A.model)                                     => true
            C.memory.isLessThan(quantity('not a quantity'))                  => true
            """)
    void selectorsAreRunAndWhatCannotBeRunMayMatch(String expression, boolean accepted) {
        Device card =
                TestNode.of(1, "910B4").slices().get(0).getSpec().getDevices().get(0);
        String full = expression
                .replaceAll("\\bA\\b", "device.attributes['npu.ascend-dra.io']")
                .replaceAll("\\bC\\b", "device.capacity['npu.ascend-dra.io']");
        assertThat(SELECTORS.mayAccept(List.of(full), card)).isEqualTo(accepted);
    }
}
