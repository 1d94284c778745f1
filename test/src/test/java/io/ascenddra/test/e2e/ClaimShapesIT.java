package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Burn;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The ways in which claims, requests, pods and containers combine. */
@OnCluster
class ClaimShapesIT {
    private static final String NAMED = "resourceClaimName: npu";
    private static final String CLAIMS = "resourceClaims: [{name: npu, " + NAMED + "}]";
    private static final String SHARE = "deviceClassName: ascend-share, capacity: {requests: {memory: 2Gi}}";

    private static void startTwoPodsOfWhichOneHolds1Gi(Namespace test, Claim claim) {
        String hold = "exec npu-burn --alloc 1Gi --seconds 0 --hold";
        test.apply(claim.asClaim("npu"), Pods.idle("one", NAMED).replace(Pods.IDLE, hold), Pods.idle("two", NAMED));
        test.awaitRunning("one", "two");
        test.awaitAllocation("one");
    }

    @Test
    void eachContainerGetsOnlyTheRequestThatItNames(Namespace test) {
        Claim claim = Claim.of(
                "{name: whole, exactly: {deviceClassName: ascend-npu}}",
                "{name: hard, exactly: {deviceClassName: ascend-vnpu}}",
                "{name: soft, exactly: {" + SHARE + "}}");
        List<String> names = List.of("whole", "hard", "soft");
        test.apply(
                claim.asClaim("npu"),
                Pods.pod(
                        "all",
                        CLAIMS,
                        "containers: "
                                + names.stream()
                                        .map(name -> Pods.container(
                                                name, "{name: npu, request: " + name + "}", "npu-burn --seconds 0"))
                                        .toList()));
        eventually().untilAsserted(() -> assertThat(test.podsIn("Succeeded")).contains("all"));

        assertThat(names.stream().map(name -> Burn.parse(test.kubectl("logs", "all", "--container", name))))
                .allMatch(burn -> burn.devices() == 1)
                .extracting(burn -> burn.totalBytes() >> 30)
                .containsExactly(28L, 7L, 2L);
    }

    @Test
    void oneContainerHoldsSharesOfTwoClaimsBesideACard(Namespace test) {
        test.apply(
                Claim.exactly(SHARE + ", " + Claim.where("npu.index == 0")).asTemplate("first"),
                Claim.exactly(SHARE + ", " + Claim.where("npu.index == 1")).asTemplate("second"),
                Claim.cards(1).asTemplate("card"),
                Pods.pod(
                        "many",
                        "resourceClaims: [{name: a, resourceClaimTemplateName: first}, {name: b, resourceClaimTemplateName: second}, {name: c, resourceClaimTemplateName: card}]",
                        "containers: [" + Pods.container("main", "{name: a}, {name: b}, {name: c}", Pods.IDLE) + "]"));
        test.awaitRunning("many");

        assertThat(IntStream.range(0, 3)
                        .mapToObj(i ->
                                Burn.parse(test.sh("many", "ASCEND_RT_VISIBLE_DEVICES=" + i + " npu-burn --seconds 0")
                                        .succeeded())))
                .extracting(burn -> burn.totalBytes() >> 30)
                .containsExactly(2L, 2L, 28L);
    }

    @Test
    void firstAvailableFallsBackToAShare(Namespace test) {
        test.start(
                "fallback",
                Claim.of("{name: npu, firstAvailable: [{name: big, deviceClassName: ascend-npu, "
                                + Claim.where("npu.model == '910B1'") + "}, {name: small, " + SHARE + "}]}")
                        .configured("kind: ShareConfig, policy: best-effort"));

        assertThat(test.burn("fallback", "").totalBytes()).isEqualTo(2L << 30);
    }

    @Test
    void twoPodsOfOneShareHaveOneQuotaBetweenThem(Namespace test) {
        startTwoPodsOfWhichOneHolds1Gi(test, Claim.exactly(SHARE));

        assertThat(test.burn("two", "--alloc 1Gi").error()).isEqualTo(Burn.OUT_OF_MEMORY);
        test.delete("one");
        assertThat(test.burn("two", "--alloc 1Gi").error()).isZero();
    }

    @Test
    void twoPodsOpenOneCardAtOnceIfTheClaimSaysShared(Namespace test) {
        startTwoPodsOfWhichOneHolds1Gi(test, Claim.cards(1).configured("kind: CardConfig, shared: true"));

        assertThat(test.burn("two", "")).extracting("devices", "error").containsExactly(1, 0);
    }

    @Test
    void aVnpuServesAnInitContainerAndThenTheMainContainer(Namespace test) {
        test.apply(
                Claim.vnpu("vir05_1c_8g").asClaim("npu"),
                Pods.pod(
                        "staged",
                        CLAIMS,
                        "initContainers: [" + Pods.container("first", "{name: npu}", "npu-burn --seconds 0") + "]",
                        "containers: [" + Pods.container("main", "{name: npu}", Pods.IDLE) + "]"));
        test.awaitRunning("staged");

        assertThat(test.burn("staged", "")).extracting("devices", "error").containsExactly(1, 0);
    }

    @Test
    void anUnsupportedCombinationIsReportedOnItsPodAndAffectsNoOther(Namespace test) {
        test.apply(
                Claim.vnpu("vir05_1c_8g").asClaim("npu"),
                Pods.pod(
                        "both",
                        CLAIMS,
                        "containers: "
                                + List.of(
                                        Pods.container("one", "{name: npu}", Pods.IDLE),
                                        Pods.container("two", "{name: npu}", Pods.IDLE))));
        test.awaitEvent("both", "containers one and two both use request npu, but a vNPU serves one container");

        test.start("good", Claim.vnpu("vir05_1c_8g"));
        assertThat(test.cluster().vnpuTemplates()).hasSize(1);
    }

    @Test
    void aShareWithoutMemoryIsRefusedThroughAnAdministratorsClassToo(Namespace test) {
        test.apply(
                "{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gold}, spec: {"
                        + Claim.where("npu.type == 'share'") + "}}",
                Claim.exactly("deviceClassName: gold").withIdlePods("vague"));

        test.awaitEvent("vague", "is a share without memory; add capacity.requests.memory");
    }

    @Test
    void aPrivilegedMonitorGetsAdminAccessToCardsInUseAndDisturbsNothing(Cluster cluster, Namespace test) {
        test.kubectl("label", "namespace", test.name(), "resource.kubernetes.io/admin-access=true");
        test.start("tenant", Claim.cards(8));
        test.apply(Pods.privileged(Claim.exactly("deviceClassName: ascend-npu, adminAccess: true, " + cluster.allOr(8))
                .withIdlePods("monitor")));
        test.awaitRunning("monitor");

        assertThat(test.sh("monitor", "npu-smi info -l").succeeded()).containsPattern("Total Count *: 8");
        test.delete("monitor");
        assertThat(test.burn("tenant", "")).extracting("devices", "error").containsExactly(8, 0);
        assertThat(cluster.report().prepared()).hasSize(8);
    }
}
