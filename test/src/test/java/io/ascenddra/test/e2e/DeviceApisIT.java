package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What current Kubernetes offers to drivers and their users. */
@OnCluster(kubernetes = "1.37")
class DeviceApisIT {
    private static final String CLASSES = "deviceclass.resource.kubernetes.io/";

    private static String extended(String pod, String limits) {
        return Pods.pod(
                pod,
                "containers: ["
                        + Pods.container("main", "", Pods.IDLE).replace("claims: []", "limits: {" + limits + "}")
                        + "]");
    }

    @Test
    void aPreparedDeviceIsDescribedInItsClaimAndInItsContainer(Namespace test) {
        test.apply(
                Claim.share("cores: 30, memory: 8Gi").withIdlePods("share"),
                Claim.vnpu("vir05_1c_8g").withIdlePods("vnpu"));
        test.awaitRunning("share", "vnpu");

        eventually()
                .untilAsserted(() -> assertThat(
                                test.kubectl("get", "resourceclaims", "--output=jsonpath={..status.devices}"))
                        .contains("\"cores\":30", "\"memory\":\"8Gi\"", "\"template\":\"vir05_1c_8g\"", "shareID"));
        assertThat(test.sh(
                                "share",
                                "cat /var/run/kubernetes.io/dra-device-attributes/resourceclaimtemplates/npu/npu/npu.ascend-dra.io-metadata.json")
                        .succeeded())
                .contains("\"podClaimName\":\"npu\"", "\"cores\":{\"int\":30}");
    }

    @Test
    void aFaultShowsWithItsMessageInThePodOfATemplate(Cluster cluster, Namespace test) {
        test.start("victim", Claim.exactly("deviceClassName: ascend-npu, " + Claim.where("npu.index == 3")));
        cluster.simulator("health", "--chip", "3", "--level", "3");
        try {
            eventually()
                    .untilAsserted(() -> assertThat(
                                    test.kubectl("get", "pod/victim", "--output=jsonpath={..allocatedResourcesStatus}"))
                            .contains("Unhealthy", "80E3A201"));
        } finally {
            cluster.simulator("health", "--chip", "3", "--level", "0");
            // A restart ends the recovery period.
            cluster.kubectl("delete", "pods", Disruptions.PLUGIN, "--namespace=ascend-dra");
            new Disruptions(cluster).awaitCards(8);
        }
    }

    @Test
    void aTaintOnACardEvictsAndKeepsAwayWhateverUsesItsChip(Cluster cluster, Namespace test) {
        test.start("share", Claim.share("memory: 1Gi"));
        assertThat(test.devicesOf("share")).containsExactly("share-0");
        test.apply("""
                apiVersion: resource.k8s.io/v1
                kind: DeviceTaintRule
                metadata: {name: repair}
                spec:
                  deviceSelector: {driver: npu.ascend-dra.io, pool: node-1/npu-0, device: card-0}
                  taint: {key: example.com/repair, effect: NoExecute}
                """);
        try {
            eventually()
                    .untilAsserted(() -> assertThat(test.kubectl("get", "pods,resourceclaims", "--output=name"))
                            .isEmpty());
            test.start("vnpu", Claim.vnpu("vir05_1c_8g"));
            test.apply(Claim.exactly("deviceClassName: ascend-vnpu, " + Claim.where("npu.index == 0"))
                    .withIdlePods("pinned"));

            assertThat(test.devicesOf("vnpu")).containsExactly("vnpu-1-vir05-1c-8g-0");
            eventually()
                    .untilAsserted(
                            () -> assertThat(cluster.exec("", "kubectl", "npu", "why", "pinned", "-n", test.name())
                                            .out())
                                    .contains("DeviceTaintRule repair"));
        } finally {
            cluster.kubectl("delete", "devicetaintrule/repair");
        }
        test.awaitRunning("pinned");
    }

    @Test
    void anExtendedResourceRunsOrIsRefusedWhenItsPodIsApplied(Namespace test) {
        test.apply(extended("cards", CLASSES + "ascend-npu: 2"), extended("vnpu", CLASSES + "ascend-vnpu: 1"));

        assertThat(test.tryApply(extended("share", CLASSES + "ascend-share: 1")).failed())
                .contains("needs a memory quota");
        assertThat(test.tryApply(extended("two", CLASSES + "ascend-vnpu: 2")).failed())
                .contains("a vNPU and another NPU");
        assertThat(test.tryApply(Pods.privileged(extended("root", CLASSES + "ascend-vnpu: 1")))
                        .failed())
                .contains("privileged");
        test.awaitRunning("cards", "vnpu");
        assertThat(List.of("cards", "vnpu"))
                .map(pod -> test.burn(pod, "").devices())
                .containsExactly(2, 1);
    }

    @Test
    void aClaimCannotBeReservedForAPodGroup(Namespace test) {
        test.apply(Claim.cards(1).asClaim("npu"));

        assertThat(test.tryKubectl(
                                "",
                                "patch",
                                "resourceclaim/npu",
                                "--subresource=status",
                                "--type=merge",
                                "--dry-run=server",
                                """
                        --patch={"status": {"reservedFor": [{"apiGroup": "scheduling.k8s.io", "resource": "podgroups", "name": "g", "uid": "1"}],
                          "allocation": {"devices": {"results": [{"request": "npu", "driver": "npu.ascend-dra.io", "pool": "p", "device": "card-0"}]}}}}""")
                        .failed())
                .contains("cannot be reserved for a PodGroup");
    }
}
