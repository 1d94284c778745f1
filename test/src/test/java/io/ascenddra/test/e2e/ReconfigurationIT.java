package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.node.Chip;
import io.ascenddra.test.cluster.Burn;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test reconfigures the release, so this class has its own cluster. */
@OnCluster(chips = "2xunknown")
class ReconfigurationIT {
    private static void simulate(Cluster cluster, String chips, String model) {
        new Disruptions(cluster).helmUpgrade("simulator.enabled=true,simulator.chips=" + chips);
        eventually()
                .untilAsserted(() -> assertThat(cluster.slices())
                        .flatMap(slice -> slice.getSpec().getDevices())
                        .isNotEmpty()
                        .allMatch(device ->
                                device.getAttributes().get("model").getString().equals(model)));
    }

    @ParameterizedTest
    @CsvSource({"2xunknown, 999X, 2, 0", "16xA3, A3, 16, 0", "8x910A, 910A, 8, 240", "4x310P3-duo, 310P3, 4, 80"})
    void theApiServerAcceptsEachModelsSlicesAndOneChipOfItIsUsable(
            String chips, String model, int cards, int partitions, Cluster cluster, Namespace test) {
        simulate(cluster, chips, model);
        test.start("one", Claim.cards(1));

        assertThat(test.burn("one", "")).extracting("devices", "error").containsExactly(1, 0);
        eventually().untilAsserted(() -> assertThat(cluster.offered("card")).hasSize(cards));
        assertThat(cluster.offered("partition")).hasSize(partitions);
    }

    @Test
    void a950ServesTheCardExamplesAndHuaweisResource(Cluster cluster, Namespace test) {
        simulate(cluster, "8x950", "950");
        test.kubectl("apply", "--filename=deploy/examples/two-cards.yaml");
        test.apply(Pods.pod(
                "legacy",
                "containers: ["
                        + Pods.container("main", "", Pods.IDLE).replace("claims: []", "limits: {huawei.com/npu: 4}")
                        + "]"));
        test.awaitRunning("legacy");

        String log = eventually()
                .until(() -> test.tryKubectl("", "logs", "two-cards").out(), out -> out.contains("{"));
        assertThat(Burn.parse(log)).extracting("devices", "totalBytes", "error").containsExactly(2, 124L << 30, 0);
        assertThat(test.burn("legacy", "")).extracting("devices", "error").containsExactly(4, 0);
        assertThat(test.sh("legacy", "ls /dev/uburma /etc/hccl_rootinfo.json").succeeded())
                .contains("udma0");
        eventually()
                .untilAsserted(() -> assertThat(test.kubectl("get", "pod", "legacy", "--output=yaml"))
                        .contains("huawei.com/AscendReal: npu-", "ascend-npu-configuration"));

        test.delete("legacy", "two-cards");
        test.kubectl(
                "apply",
                "--filename=deploy/examples/several-claims.yaml",
                "--filename=deploy/examples/init-container.yaml",
                "--filename=deploy/examples/topology/link-group.yaml");
        eventually()
                .untilAsserted(() -> assertThat(test.podsIn("Succeeded"))
                        .containsExactlyInAnyOrder("several-claims", "init-container", "link-group"));
    }

    @Test
    void aPodWhoseVnpuTheHardwareRefusesRunsOnAnotherChip(Cluster cluster, Namespace test) {
        simulate(cluster, "2x910B3", "910B3");
        cluster.simulator("fail", "--call", "dcmi_create_vdevice", "--code", "-8255");
        test.apply(Claim.vnpu("vir05_1c_16g").asTemplate("quarter"), Pods.deployment("moved", 1, "quarter"));

        String pod = eventually()
                .until(() -> test.podsIn("Running"), pods -> !pods.isEmpty())
                .get(0);

        List<Chip> refusing = cluster.report().chips().stream()
                .filter(chip -> chip.cannotSplit() != null)
                .toList();
        assertThat(refusing).hasSize(1);
        assertThat(test.devicesOf(pod).get(0))
                .startsWith("vnpu-" + (1 - refusing.get(0).index()));
        assertThat(test.kubectl("get", "events")).contains("failed with -8255", "the pod was evicted");
    }

    @Test
    void anOversoldChipHoldsSharesOf150CoresWhichOutliveALowerRatio(Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        simulate(cluster, "2x910B4,settings.oversell[0].cores=1.5", "910B4");
        try {
            test.apply(Claim.exactly("deviceClassName: ascend-share, capacity: {requests: {cores: 75, memory: 1Gi}}, "
                            + Claim.where("npu.index == 0"))
                    .withIdlePods("a", "b"));
            test.awaitRunning("a", "b");
        } finally {
            node.helmUpgrade("settings.oversell[0].cores=1");
        }

        assertThat(List.of("a", "b")).allMatch(pod -> test.burn(pod, "").error() == 0);
    }

    @Test
    void aStandbyControllerTakesOverAndTenantsOutliveThePlugin(Cluster cluster, Namespace test) {
        simulate(cluster, "2x910B4", "910B4");
        new Disruptions(cluster).helmUpgrade("controller.replicas=2");
        test.start("before", Claim.share("memory: 20Gi"));
        String leader = cluster.kubectl(
                "get",
                "lease",
                "ascend-dra-controller",
                "--namespace=ascend-dra",
                "--output=jsonpath={.spec.holderIdentity}");

        cluster.kubectl("delete", "pod", leader, "--namespace=ascend-dra");
        cluster.kubectl("delete", "pods", Disruptions.PLUGIN, "--namespace=ascend-dra");
        test.start("after", Claim.share("memory: 20Gi"));

        assertThat(test.devicesOf("after")).isNotEqualTo(test.devicesOf("before"));
        assertThat(test.burn("before", "").totalBytes()).isEqualTo(20L << 30);
        new Disruptions(cluster).helmUpgrade("controller.replicas=1");
    }

    @Test
    void theStateFollowsStateDirAndAFolderThatCannotBeWrittenShowsEverywhere(Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        simulate(cluster, "2x910B4", "910B4");
        test.start("before", Claim.cards(1));
        node.sh("mkdir -p /run/small && mount -t tmpfs -o size=8m none /run/small");
        try {
            node.helmUpgrade("settings.stateDir=/run/small");
            assertThat(cluster.driverLog("kubelet-plugin"))
                    .contains("copied the ledger")
                    .doesNotContain("rebuilt");

            node.sh("cat /dev/zero > /run/small/filler || true");
            node.awaitCards(0);
            assertThat(cluster.kubectl("get", "npunodes")).contains("Stopped", "settings.stateDir", "No space left");
            node.sh("rm /run/small/filler");
            node.awaitCards(2);

            // The remount fails while a plugin has the ledger's lock open.
            eventually().untilAsserted(() -> {
                node.kill("kubelet-plugin");
                assertThat(cluster.exec("", "mount", "-o", "remount,ro", "/run/small")
                                .exitCode())
                        .isZero();
            });
            test.apply(Claim.cards(1).withIdlePods("after"));
            eventually()
                    .untilAsserted(() -> assertThat(cluster.kubectl("get", "npunodes"))
                            .contains("Unavailable", "Read-only file system"));
            assertThat(cluster.kubectl("get", "pods", Disruptions.PLUGIN, "--namespace=ascend-dra"))
                    .contains("0/1");
            assertThat(cluster.exec("", "kubectl", "npu", "doctor").out())
                    .containsPattern("fail +plugin .*Read-only file system");
            assertThat(cluster.exec("", "kubectl", "npu", "why", "after", "-n", test.name())
                            .out())
                    .contains("Read-only file system");
        } finally {
            node.sh("mount -o remount,rw /run/small");
            node.helmUpgrade("settings.stateDir=/var/lib/ascend-dra");
        }
        assertThat(test.burn("before", "").error()).isZero();
    }

    @Test
    void aPluginThatCrashesAtItsStartLeavesTheOldOneServingOrElseShowsAsDown(Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        String old = cluster.report().pluginPod();
        String daemonSet = "daemonset/ascend-dra-kubelet-plugin";
        cluster.kubectl("patch", daemonSet, "--namespace=ascend-dra", "--type=json", """
        --patch=[{"op": "replace", "path": "/spec/template/spec/containers/0/args/1", "value": "/absent"}]""");
        try {
            eventually()
                    .untilAsserted(() -> assertThat(
                                    cluster.kubectl("get", "pods", Disruptions.PLUGIN, "--namespace=ascend-dra"))
                            .containsPattern("Error|CrashLoopBackOff"));
            test.start("served", Claim.cards(1));
            test.delete("served");
            cluster.kubectl("delete", "pod", old, "--namespace=ascend-dra");
            eventually()
                    .untilAsserted(() -> assertThat(cluster.kubectl("get", "npunodes"))
                            .contains("Stopped", "is down", "cannot read the settings"));
            assertThat(cluster.offered("card")).isEmpty();
        } finally {
            cluster.kubectl("rollout", "undo", daemonSet, "--namespace=ascend-dra");
        }
        node.awaitCards(cluster.report().chips().size());
    }

    @Test
    void aNodeWithoutTheDriverSaysSoInOneLineAndStaysUp(Cluster cluster) {
        cluster.exec("", "mkdir", "-p", "/run/bare-host").succeeded();
        new Disruptions(cluster).helmUpgrade("simulator.enabled=false,settings.hostRoot=/run/bare-host");
        try {
            eventually()
                    .untilAsserted(() -> assertThat(cluster.report().message())
                            .isEqualTo("no Ascend driver is installed on this node"));
            eventually().untilAsserted(() -> assertThat(cluster.slices()).isEmpty());

            assertThat(cluster.driverLog("kubelet-plugin").lines())
                    .singleElement()
                    .asString()
                    .contains("no Ascend driver");
            assertThat(cluster.kubectl("get", "pods", Disruptions.PLUGIN, "--namespace=ascend-dra", "--no-headers"))
                    .containsPattern("1/1 +Running +0 ");
        } finally {
            new Disruptions(cluster).helmUpgrade("simulator.enabled=true,settings.hostRoot=/");
        }
    }
}
