package io.ascenddra.allocation.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.Serialization;
import io.ascenddra.api.node.NodeReport;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PendingPodTest {
    private static Optional<PendingPod> parse(String spec) {
        return PendingPod.of(Serialization.create()
                .unmarshal("metadata: {namespace: ml, name: p, uid: p}\nspec: {" + spec + "}", Pod.class));
    }

    private static PendingPod withClaim(String spec) {
        return parse("resourceClaims: [{name: c, resourceClaimName: c}], " + spec)
                .orElseThrow();
    }

    @Test
    void aPodThatIsGatedOrLacksTheClaimOfATemplateIsBlocked() {
        assertThat(withClaim("").blocked()).isFalse();
        assertThat(withClaim("schedulingGates: [{name: quota}]").blocked()).isTrue();
        assertThat(parse("resourceClaims: [{name: c, resourceClaimTemplateName: t}]")
                        .orElseThrow()
                        .blocked())
                .isTrue();
    }

    @Test
    void extendedResourcesAreThePeakOverInitContainersAndSidecars() {
        String limit = "resources: {limits: {cpu: 1, example.com/npu: %d}}";
        String spec = "initContainers: [{restartPolicy: Always, %s}, {%s}], containers: [{%s}, {%s}]"
                .formatted(limit.formatted(1), limit.formatted(5), limit.formatted(2), limit.formatted(2));

        assertThat(parse(spec).orElseThrow().extendedResources()).isEqualTo(Map.of("example.com/npu", 6L));
        assertThat(parse("containers: [{resources: {limits: {cpu: 1}}}]")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Unschedulable, true", "SchedulerError, true", "SchedulingGated, false"})
    void onlyASchedulersVerdictMakesAPodUnschedulable(String reason, boolean unschedulable) {
        Pod pod = Serialization.create()
                .unmarshal(
                        "metadata: {}\nspec: {resourceClaims: [{name: c}]}\nstatus: {conditions: [{type: PodScheduled, status: 'False', reason: %s}]}"
                                .formatted(reason),
                        Pod.class);

        assertThat(PendingPod.of(pod).orElseThrow().unschedulable()).isEqualTo(unschedulable);
    }

    @Test
    void aPodThatIsTooLargeToKeepIsRefused() {
        assertThatThrownBy(() -> withClaim("tolerations: [" + "{},".repeat(9000) + "]"))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("the limit is 8192");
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
            tolerations: [{operator: Exists}], containers: [{resources: {requests: {cpu: 1500m}}}, {resources: {requests: {cpu: 0.5}}}]  => true
            tolerations: [{operator: Exists}], containers: [{resources: {requests: {cpu: 1501m}}}, {resources: {requests: {cpu: 0.5}}}]  => false
            """)
    void aPodMayUseTheNodesThatTheSchedulerWouldLetItUse(String rule, boolean included) {
        String spec = rule.startsWith("match")
                ? "tolerations: [{operator: Exists}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{"
                        + rule + "}]}}}"
                : rule;
        NodeState node = new NodeState(
                "n",
                "",
                Map.of("rack", "7"),
                List.of(new Taint("NoSchedule", "npu", null, "yes")),
                Map.of("cpu", 2000L),
                null,
                true,
                NodeReport.unavailable("", ""),
                Set.of(),
                List.of(),
                Set.of());

        assertThat(withClaim(spec).nodes().includes(node)).isEqualTo(included);
    }
}
