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
import java.util.List;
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
                                Claim.share("memory: 200Gi").withIdlePods("f"),
                                Claim.exactly("deviceClassName: npu.huawei.com").asTemplate("h"),
                                Claim.exactly("deviceClassName: ascend-npus").withIdlePods("g"))
                        .failed())
                .contains(
                        "container main: huawei.com/vnpu-cores is 150",
                        "the nearest is huawei.com/Ascend910",
                        "did you mean huawei.com/vnpu-mode?",
                        "8G, which is ambiguous",
                        "spec.template: container main: huawei.com/Ascend910 asks for 17 chips",
                        "capacity.requests.memory is 200Gi",
                        "use ascend-npu for whole cards",
                        "did you mean ascend-npu?");
    }

    @Test
    void aPrivilegedContainerIsRefusedPartOfAChipButNotCards(Namespace test) {
        assertThat(test.tryApply(Pods.privileged(Claim.share("memory: 1Gi").withIdlePods("share")))
                        .failed())
                .contains("remove privileged");
        assertThat(test.tryApply("""
                        apiVersion: v1
                        kind: Pod
                        metadata: {name: mixed}
                        spec:
                          initContainers: [{name: init, image: none, resources: {limits: {huawei.com/Ascend910: 1}}}]
                          containers:
                            - {name: main, image: none, securityContext: {privileged: true}, resources: {limits: {huawei.com/Ascend910: 1}}}
                        """).failed()).contains("make both privileged");
        test.apply(
                "{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: card}, spec: {devices: {requests: [{name: npu, exactly: {deviceClassName: ascend-npu}}]}}}");

        Command cards = dryRun(
                test,
                Pods.privileged(Pods.idle("native", "resourceClaimName: card")),
                Pods.privileged(pod("legacy", "~Ascend910: 2", "")));

        assertThat(cards).extracting("exitCode", "err").containsExactly(0, "");
    }

    @Test
    void aContainerThatNamesChipsMustRequestThem(Namespace test) {
        String variable = "name: main, env: [{name: ASCEND_VISIBLE_DEVICES, value: '3'}],";

        for (String limits : List.of("cpu: 1", "example.com/nic: 1")) {
            assertThat(dryRun(
                                    test,
                                    pod("a", limits, "", "runtimeClassName: ascend")
                                            .replace("name: main,", variable))
                            .failed())
                    .contains("container main: ASCEND_VISIBLE_DEVICES is set, but the container requests no NPU");
        }
        dryRun(
                        test,
                        pod("a", "~npu: 1", "").replace("name: main,", variable),
                        Claim.cards(1).withIdlePods("b").replace("name: main,", variable))
                .succeeded();
    }

    @Test
    void aClaimThatNoContainerNamesGetsAWarningAndAPinIsRefused(Namespace test) {
        test.apply(Claim.cards(2).asTemplate("cards"));
        String pod = Pods.idle("a", "resourceClaimTemplateName: cards");
        String unnamed = "claims: \\[.*?]";
        for (String manifest : List.of(pod, Pods.deployment("b", 1, "cards"))) {
            assertThat(dryRun(test, manifest.replaceFirst(unnamed, "claims: []"))
                            .err())
                    .contains("Warning: no container names claim");
        }

        assertThat(dryRun(
                                test,
                                pod.replace(
                                        "name: main,",
                                        "name: main, env: [{name: ASCEND_RT_VISIBLE_DEVICES, value: '0,7'}],"))
                        .failed())
                .contains("this pin is not honoured");
    }

    @Test
    void aWorkloadIsRefusedForWhatItsPodsWouldBe(Namespace test) {
        test.apply(Claim.share("memory: 1Gi").asTemplate("share"));

        assertThat(dryRun(
                                test,
                                Pods.privileged(Pods.deployment("a", 1, "share")),
                                Pods.deployment("b", 1, "share").replace("restartPolicy: Always", "nodeName: node-1"),
                                deployment("c", "cpu: 1")
                                        .replace(
                                                "name: main,",
                                                "name: main, env: [{name: ASCEND_VISIBLE_DEVICES, value: '3'}],"))
                        .failed())
                .contains("remove privileged", "spec.nodeName bypasses the scheduler", "the container requests no NPU");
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
    void aSchedulerOfTheUsersOwnIsKept(Namespace test) {
        assertThat(dryRun(test, pod("a", "~npu: 1", "", "schedulerName: own-scheduler"))
                        .succeeded())
                .contains("schedulerName: own-scheduler");
    }
}
