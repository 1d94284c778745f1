package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Six 310P chips need two slices on Kubernetes 1.34, of which the second has too few real devices to be safe. A third has the spare devices. */
@OnCluster(chips = "6x310P3", kubernetes = "1.34")
class InferenceChipsIT {
    private static final String CLASSES = """
            {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: anything}, spec: {}}
            ---
            {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: extended}, spec: {extendedResourceName: example.com/npu, %s}}
            """.formatted(Claim.where("npu.type == 'card'"));

    private static Claim onChipZero(String template) {
        return Claim.exactly(
                "deviceClassName: ascend-vnpu, " + Claim.where("npu.index == 0 && npu.template == '" + template + "'"));
    }

    @Test
    void aiCpusLimitAMixBeforeCoresDo(Cluster cluster, Namespace test) {
        test.start("first", onChipZero("vir04"));
        test.apply(onChipZero("vir04").withIdlePods("too-many-cpus"));
        test.awaitEvent("too-many-cpus", "cannot allocate all claims");

        test.start("second", onChipZero("vir04_3c"));
        assertThat(cluster.vnpuTemplates()).containsExactly("vir04", "vir04_3c");
    }

    @Test
    void coresInHalfEmptyVGroupsAreWithheldUntilTheGroupIsFree(Cluster cluster, Namespace test) {
        test.start("half", onChipZero("vir04_3c"));
        for (String pod : List.of("a", "b", "c")) {
            test.start(pod, onChipZero("vir01"));
        }
        test.delete("b");
        eventually()
                .untilAsserted(() -> assertThat(cluster.kubectl("get", "resourceslices", "--output=json"))
                        .contains("half-empty vGroups"));

        test.apply(onChipZero("vir02_1c").withIdlePods("two-cores"));
        test.awaitEvent("two-cores", "cannot allocate all claims");
        test.delete("c");
        test.awaitRunning("two-cores");
        assertThat(test.kubectl("get", "events")).doesNotContain("FailedPrepareDynamicResources");
    }

    /** The scheduler tries slices in a random order, and only one order would panic, so each request is repeated. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            exactly: {deviceClassName: ascend-npu, count: 6}                                                  => 6
            exactly: {deviceClassName: ascend-npu, allocationMode: All}                                       => 6
            exactly: {deviceClassName: anything, count: 6, OWNED}                                             => 6
            exactly: {deviceClassName: anything, count: 28, SMALL}                                            => 28
            exactly: {deviceClassName: ascend-vnpu, allocationMode: ExactCount, count: 28, SMALL}             => 28
            exactly: {deviceClassName: anything, allocationMode: All, SMALL}                                  => 28
            firstAvailable: [{name: a, deviceClassName: ascend-npu, count: 7}, {name: b, deviceClassName: anything, count: 28, SMALL}] => 28
            """)
    void noRequestPanicsTheScheduler(String request, int devices, Cluster cluster, Namespace test) throws IOException {
        assertThat(cluster.slices()).hasSize(3);
        Claim claim = Claim.of("{name: npu, "
                + request.replace(
                                "SMALL",
                                Claim.where("npu.type == 'partition' && npu.index >= 2 && npu.template == 'vir01'"))
                        .replace("OWNED", Claim.where("npu.type != 'spare'"))
                + "}");
        test.apply(CLASSES, claim.asTemplate("npu"));
        for (String pod : List.of("first", "second")) {
            test.apply(Pods.pod(
                    pod,
                    "resourceClaims: [{name: npu, resourceClaimTemplateName: npu}]",
                    "containers: [" + Pods.container("main", "", Pods.IDLE) + "]"));
            // It need not run: a class with no selector also takes withheld devices, which the plugin refuses.
            test.kubectl("wait", "--for=condition=PodScheduled", "--timeout=3m", "pod/" + pod);
            assertThat(test.devicesOf(pod)).hasSize(devices);
            test.delete(pod);
            // Cards that are still prepared are withheld, one slice at a time, and All takes only those that are not.
            Cluster.eventually().untilAsserted(() -> {
                assertThat(cluster.report().prepared()).isEmpty();
                assertThat(cluster.offered("card")).hasSize(6);
            });
        }
        assertThat(cluster.log("kube-scheduler")).doesNotContain("panic");
    }

    @Test
    void anExtendedResourceTakesCardsFromBothSlices(Cluster cluster, Namespace test) throws IOException {
        test.apply(
                CLASSES,
                Pods.pod(
                        "plain",
                        "containers: ["
                                + Pods.container("main", "", Pods.IDLE)
                                        .replace("claims: []", "limits: {example.com/npu: 6}")
                                + "]"));
        test.awaitRunning("plain");

        assertThat(test.burn("plain", "").devices()).isEqualTo(6);
        assertThat(cluster.log("kube-scheduler")).doesNotContain("panic");
    }
}
