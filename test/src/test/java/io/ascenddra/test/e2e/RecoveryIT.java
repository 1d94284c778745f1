package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@OnCluster(values = Disruptions.VALUES)
class RecoveryIT {
    private static final String QUARTER = "vir05_1c_8g";
    private static final String SHARE = "cores: 10, memory: 4Gi";

    /** One pod of each kind, whose containers are restarted when they exit. */
    private static void startTenants(Namespace test) {
        test.apply(Stream.of(
                        Claim.cards(1).withIdlePods("card"),
                        Claim.vnpu(QUARTER).withIdlePods("vnpu"),
                        Claim.share(SHARE).withIdlePods("share"))
                .map(manifest -> manifest.replace("restartPolicy: Never", "restartPolicy: Always"))
                .toArray(String[]::new));
        test.awaitRunning("card", "vnpu", "share");
    }

    private static void assertTenantsWork(Cluster cluster, Namespace test) {
        for (String pod : List.of("card", "vnpu", "share")) {
            eventually()
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(test.burn(pod, "--alloc 1Gi"))
                            .extracting("devices", "error")
                            .containsExactly(1, 0));
        }
        assertThat(test.burn("share", "").totalBytes()).isEqualTo(4L << 30);
        assertThat(cluster.vnpuTemplates()).containsExactly(QUARTER);
    }

    private static void killWhenHeldIn(Cluster cluster, String call, Runnable cause, int vnpus) {
        cluster.simulator("delay", "--call", call, "--ms", "600000", "--after-effect");
        cause.run();
        eventually().untilAsserted(() -> assertThat(cluster.vnpuTemplates()).hasSize(vnpus));
        cluster.simulator("delay", "--call", call, "--ms", "0");
        new Disruptions(cluster).kill("kubelet-plugin");
    }

    @Test
    void aPluginThatIsKilledAsItCreatesOrDestroysAVnpuLeavesNoOrphan(Cluster cluster, Namespace test) {
        killWhenHeldIn(
                cluster,
                "dcmi_create_vdevice",
                () -> test.apply(Claim.vnpu(QUARTER).withIdlePods("vnpu")),
                1);
        test.awaitRunning("vnpu");
        assertThat(cluster.vnpuTemplates()).containsExactly(QUARTER);
        assertThat(test.burn("vnpu", "").error()).isZero();

        killWhenHeldIn(
                cluster, "dcmi_set_destroy_vdevice", () -> test.kubectl("delete", "pod", "vnpu", "--wait=false"), 0);
    }

    @Test
    void aVnpuWhoseEntryIsDamagedWhileItsChipDoesNotRespondStaysWithItsPod(Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        test.start("vnpu", Claim.vnpu(QUARTER));
        assertThat(test.devicesOf("vnpu").get(0)).startsWith("vnpu-0-");
        node.sh("truncate --size 20 /var/lib/ascend-dra/ledger/*.json");
        cluster.simulator("fail", "--call", "dcmi_get_device_pcie_info_v2", "--code", "-8005");

        node.kill("kubelet-plugin");

        node.awaitNodeEvent("cannot be rebuilt yet");
        assertThat(test.burn("vnpu", "").error()).isZero();
        node.awaitCards(8);
        assertThat(cluster.report().prepared())
                .extracting(PreparedDevice::vnpuId)
                .containsExactly(100);
        assertThat(cluster.vnpuTemplates()).containsExactly(QUARTER);
        node.sh("rm /var/lib/ascend-dra/damaged/*");
    }

    @Test
    void podsRestartAfterARebootAndAfterOneThatAlsoDamagesTheLedger(Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        startTenants(test);
        node.reboot(false, () -> assertThat(cluster.vnpuTemplates()).isEmpty());
        assertTenantsWork(cluster, test);

        eventually().untilAsserted(() -> assertThat(cluster.report().prepared()).hasSize(3));
        node.reboot(true, () -> node.sh("truncate --size 20 /var/lib/ascend-dra/ledger/*.json"));
        assertTenantsWork(cluster, test);
        assertThat(node.sh("rm --verbose /var/lib/ascend-dra/damaged/*").lines())
                .hasSize(3);
    }

    @Test
    void podsAndSlicesSurviveAKubeletRestartAnApiServerOutageAndANewNodeObject(Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        startTenants(test);
        cluster.without("kubelet", () -> cluster.kubectl("delete", "resourceslices", "--all"));
        test.start("after-kubelet", Claim.share(SHARE));

        cluster.without("kube-apiserver", () -> {
            cluster.simulator("health", "--chip", "4", "--level", "3");
            eventually()
                    .until(() -> node.sh("cat /var/log/pods/ascend-dra_*/kubelet-plugin/*.log")
                            .contains("cannot write NpuNode"));
        });
        eventually()
                .ignoreExceptions()
                .untilAsserted(
                        () -> assertThat(cluster.report().summary().healthy()).isEqualTo(7));
        cluster.simulator("health", "--chip", "4", "--level", "0");

        // Kubernetes deletes the pods of a Node that is missing for 40 s.
        cluster.without(
                "kube-controller-manager",
                () -> cluster.without("kubelet", () -> cluster.kubectl("delete", "node", Cluster.NODE)));
        eventually()
                .untilAsserted(() -> assertThat(cluster.kubectl(
                                "get", "npunode", Cluster.NODE, "--output=jsonpath={.metadata.ownerReferences[0].uid}"))
                        .isEqualTo(cluster.kubectl("get", "node", Cluster.NODE, "--output=jsonpath={.metadata.uid}")));
        eventually().untilAsserted(() -> test.apply(Claim.cards(1).withIdlePods("after-all")));
        test.awaitRunning("after-all");
        assertTenantsWork(cluster, test);
    }

    @Test
    void aVnpuThatCannotBeDestroyedIsReportedWithheldAndRetriedAndAForeignOneSurvives(Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        test.start("vnpu", Claim.vnpu(QUARTER));
        String foreign = cluster.simulator("create-vnpu", "--chip", "5", "--template", "vir10_3c_16g")
                .strip();
        cluster.simulator("fail", "--call", "dcmi_set_destroy_vdevice", "--code", "-8001", "--times", "9999");
        try {
            test.kubectl("delete", "pod", "vnpu", "--force");
            node.awaitNodeEvent("cannot yet free the devices of claim " + test.name());
            node.awaitCards(6);
        } finally {
            cluster.simulator("fail", "--call", "dcmi_set_destroy_vdevice", "--code", "0", "--times", "0");
        }
        node.awaitCards(7);
        assertThat(cluster.vnpuTemplates()).containsExactly("vir10_3c_16g");
        cluster.simulator("destroy-vnpu", "--chip", "5", "--id", foreign);
    }
}
