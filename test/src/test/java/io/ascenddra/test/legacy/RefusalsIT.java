package io.ascenddra.test.legacy;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static io.ascenddra.test.legacy.LegacyPods.deployment;
import static io.ascenddra.test.legacy.LegacyPods.dryRun;
import static io.ascenddra.test.legacy.LegacyPods.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import org.junit.jupiter.api.Test;

/** Checks that each webhook is called. The unit tests cover every rule. */
@OnCluster
class RefusalsIT {
    @Test
    void impossibleRequestsAreRefusedAtOnce(Namespace test) {
        assertThat(dryRun(
                                test,
                                pod("a", "~vnpu-number: 1, ~vnpu-cores: 150", ""),
                                pod("b", "hauwei.com/Ascend910: 1", ""),
                                pod("c", "~vnpu-number: 1", "annotations: {~vnpu-mdoe: hard}"),
                                pod("d", "~Ascend910B4: 1, ~Ascend910B4-memory: 8G", ""),
                                deployment("e", "~Ascend910: 17"),
                                Claim.share("memory: 100Gi").withIdlePods("f"),
                                Claim.exactly("deviceClassName: ascend-npus").withIdlePods("g"))
                        .failed())
                .contains(
                        "container main: huawei.com/vnpu-cores is 150",
                        "the nearest is huawei.com/Ascend910",
                        "did you mean huawei.com/vnpu-mode?",
                        "8G, which is ambiguous",
                        "spec.template: container main: huawei.com/Ascend910 asks for 17 chips",
                        "capacity.requests.memory is 100Gi",
                        "did you mean ascend-npu?");
    }

    @Test
    void aPrivilegedContainerIsRefusedPartOfAChipAndWarnedForSomeCards(Namespace test) {
        assertThat(test.tryApply(Pods.privileged(Claim.share("memory: 1Gi").withIdlePods("share")))
                        .failed())
                .contains("remove privileged");
        test.apply(
                "{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: card}, spec: {devices: {requests: [{name: npu, exactly: {deviceClassName: ascend-npu}}]}}}");

        Command warned = dryRun(
                test,
                Pods.privileged(Pods.idle("native", "resourceClaimName: card")),
                Pods.privileged(pod("legacy", "~Ascend910: 2", "")));

        assertThat(warned.exitCode()).isZero();
        assertThat(warned.err()).contains("claims 1 of up to 8 cards", "claims 2 of up to 8 cards");
    }

    @Test
    void aDryRunTranslatesAndLeavesNothing(Namespace test) {
        assertThat(dryRun(test, pod("a", "~vnpu-number: 1, ~vnpu-memory.1Gi: 8Gi", ""))
                        .succeeded())
                .contains("resourceClaimTemplateName: ascend-dra-");
        assertThat(test.kubectl("get", "resourceclaimtemplates", "--output=name"))
                .isEmpty();
    }

    @Test
    void aLabelOnThePodOrItsNamespaceLeavesItToItsOldPlugin(Cluster cluster, Namespace test) {
        String optOut = "labels: {npu.ascend-dra.io/translate: 'false'}";
        assertThat(dryRun(test, pod("a", "~Ascend910: 99", optOut)).succeeded()).doesNotContain("resourceClaims");

        cluster.kubectl("label", "namespace", test.name(), "npu.ascend-dra.io/translate=false");
        eventually()
                .untilAsserted(() -> assertThat(
                                dryRun(test, pod("a", "~Ascend910: 99", "")).succeeded())
                        .doesNotContain("resourceClaims"));
    }

    @Test
    void aSchedulerThatHoldsItsLeaseIsKept(Namespace test) {
        test.apply(
                "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: own-scheduler}, spec: {renewTime: '2999-01-01T00:00:00.000000Z'}}");

        eventually()
                .untilAsserted(() -> assertThat(dryRun(test, pod("a", "~npu: 1", "", "schedulerName: own-scheduler"))
                                .succeeded())
                        .contains("schedulerName: own-scheduler"));
    }
}
