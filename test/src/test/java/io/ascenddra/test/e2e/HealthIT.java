package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Driver;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import io.ascenddra.test.docs.Example;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import java.util.List;
import org.junit.jupiter.api.Test;

@OnCluster(values = Disruptions.VALUES)
class HealthIT {
    private static String health(Namespace test, String pod) {
        return test.kubectl("get", "pod", pod, "--output=jsonpath={..health}");
    }

    private static Device device(Cluster cluster, String name) {
        return cluster.slices().stream()
                .flatMap(slice -> slice.getSpec().getDevices().stream())
                .filter(device -> device.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static String onChip(int chip) {
        return "deviceClassName: ascend-share, capacity: {requests: {memory: 1Gi}}, "
                + Claim.where("npu.index == " + chip);
    }

    @Test
    void anUnhealthyChipIsWithheldTaintedReportedAndRecoversWhileAHarmlessCodeHasNoEffect(
            Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        boolean steered = cluster.steering().startsWith("on");
        // The kubelet of 1.34 shows health only where the pod's name for a claim is the claim's own, and that of 1.35
        // only for a template.
        test.apply(
                cluster.isRelease("1.35")
                        ? Claim.exactly(onChip(1)).withIdlePods("victim")
                        : Claim.exactly(onChip(1)).asClaim("npu") + "---\n"
                                + Pods.idle("victim", "resourceClaimName: npu"),
                Claim.exactly(onChip(0)).withIdlePods("neighbour"));
        test.awaitRunning("victim", "neighbour");
        eventually().untilAsserted(() -> assertThat(health(test, "victim")).isEqualTo("Healthy"));

        // The controller manager does the eviction, so stopping it keeps the pod available for inspection.
        cluster.without("kube-controller-manager", () -> {
            cluster.simulator("health", "--chip", "0", "--level", "2", "--code", "0x80E21007");
            cluster.simulator("health", "--chip", "1", "--level", "3");
            eventually().untilAsserted(() -> assertThat(health(test, "victim")).isEqualTo("Unhealthy"));
            node.awaitNodeEvent("chip 1 is withheld: fault 80E3A201");
            test.awaitEvent("victim", "which this pod uses, is broken");
            assertThat(device(cluster, "share-1")
                            .getAttributes()
                            .get("withheldBecause")
                            .getString())
                    .contains("80E3A201");
            assertThat(device(cluster, "share-1").getTaints())
                    .extracting("effect")
                    .containsExactly("NoExecute");
            assertThat(cluster.offered("share"))
                    .containsExactlyInAnyOrderElementsOf(
                            steered
                                    ? List.of("share-0")
                                    : List.of(
                                            "share-0", "share-2", "share-3", "share-4", "share-5", "share-6",
                                            "share-7"));
        });
        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).containsExactly("neighbour"));

        cluster.simulator("health", "--chip", "0", "--level", "0");
        cluster.simulator("health", "--chip", "1", "--level", "0");
        node.awaitNodeEvent("chip 1 is healthy again");
        node.awaitCards(steered ? 7 : 8);
        assertThat(device(cluster, "card-1").getTaints()).isEmpty();
    }

    @Test
    void aChipWithABrokenLinkServesOnlyAPodWithOneChip(Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        String lastTwo = "deviceClassName: ascend-npu, count: 2, " + Claim.where("npu.index >= 6");
        cluster.simulator("link", "--chip", "7", "--kind", "hccs", "--state", "down");
        try {
            node.awaitNodeEvent("chip 7 serves only pods with one chip");
            node.awaitCards(7);
            test.apply(
                    Claim.exactly(lastTwo).withIdlePods("plain"),
                    new Claim(
                                    Claim.exactly(lastTwo).requests(),
                                    ", constraints: [{matchAttribute: npu.ascend-dra.io/linkGroup}]")
                            .withIdlePods("linked"),
                    Pods.pod(
                            "translated",
                            "containers: [%s]"
                                    .formatted(Pods.container("main", "", Pods.IDLE)
                                            .replace("claims: []", "limits: {huawei.com/Ascend910: 8}"))));
            for (String pod : List.of("plain", "linked", "translated")) {
                test.awaitEvent(pod, "cannot allocate all claims");
                assertThat(cluster.kubectl("npu", "why", pod, "-n", test.name()))
                        .contains("chip 7 serves only pods with one chip");
            }

            test.start("single", Claim.exactly("deviceClassName: ascend-npu, " + Claim.where("npu.index == 7")));
            assertThat(test.kubectl("get", "pods", "plain", "linked", "translated", "--output=jsonpath={..nodeName}"))
                    .isBlank();
            test.delete("linked", "translated", "single");
        } finally {
            cluster.simulator("link", "--chip", "7", "--kind", "hccs", "--state", "up");
        }
        test.awaitRunning("plain");
    }

    @Test
    void aChipThatKeepsFailingStaysOutAfterACrashUntilItIsCleared(Cluster cluster) {
        Disruptions node = new Disruptions(cluster);
        int restarts = node.pluginRestarts();
        cluster.simulator("health", "--chip", "5", "--level", "2", "--code", "0x80E01801", "--one-off");
        cluster.simulator("health", "--chip", "5", "--level", "2", "--code", "0x80E01801", "--one-off");
        try {
            node.awaitNodeEvent("chip 5 is withheld: fault 80E01801 keeps coming");
            node.kill("kubelet-plugin");
            eventually().until(() -> node.pluginRestarts() > restarts);
            eventually()
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(cluster.metrics("kubelet-plugin"))
                            .containsPattern("ascend_dra_chip_isolated\\{chip=\"5\".* 1"));
            node.awaitCards(7);
        } finally {
            cluster.kubectl(
                    "annotate",
                    "node",
                    Cluster.NODE,
                    "--overwrite",
                    "npu.ascend-dra.io/clear-faults-chip-5=" + System.nanoTime());
        }
        node.awaitCards(8);
    }

    @Test
    void labelsTakeAChipOutOfServiceAndStopThePluginForADriverUpgrade(Cluster cluster) {
        Disruptions node = new Disruptions(cluster);
        cluster.kubectl("label", "node", Cluster.NODE, "npu.ascend-dra.io/withhold-chip-3=rma-42");
        eventually().until(() -> cluster.report().summary().free(), free -> free == 7);
        node.awaitCards(7);
        assertThat(device(cluster, "card-3")
                        .getAttributes()
                        .get("withheldBecause")
                        .getString())
                .endsWith("out of service: rma-42");

        cluster.kubectl(
                "label",
                "node",
                Cluster.NODE,
                "npu.ascend-dra.io/withhold-chip-3-",
                "npu.ascend-dra.io/stop-plugin=true");
        eventually()
                .until(() -> cluster.kubectl("get", "pods", Disruptions.PLUGIN, "--namespace=ascend-dra")
                        .isEmpty());
        node.awaitCards(0);
        node.helmUpgrade("simulator.driverVersion=26.0.1");
        cluster.kubectl("label", "node", Cluster.NODE, "npu.ascend-dra.io/stop-plugin-");
        node.awaitCards(8);
        assertThat(device(cluster, "card-3")
                        .getAttributes()
                        .get("driverVersion")
                        .getVersion())
                .isEqualTo("26.0.1");
        eventually()
                .untilAsserted(() -> assertThat(cluster.kubectl("get", "nodes", "--show-labels"))
                        .contains(
                                "npu.ascend-dra.io/model=910B4",
                                "npu.ascend-dra.io/chip-count=8",
                                "npu.ascend-dra.io/driver-version=26.0.1"));
    }

    @Test
    void aDrainRespectsABudgetAndTheGuidesCommandsResetAChip(Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        test.apply(Claim.exactly(onChip(3)).asTemplate("npu"), Pods.deployment("serve", 1, "npu"), """
                apiVersion: policy/v1
                kind: PodDisruptionBudget
                metadata: {name: all}
                spec: {minAvailable: 1, selector: {}}
                """);
        eventually().until(() -> test.podsIn("Running").size() == 1);
        String first = test.podsIn("Running").get(0);

        assertThat(cluster.exec("", "kubectl", "npu", "reset", Cluster.NODE, "--chip=0")
                        .failed())
                .contains("no chip was reset", "claim " + test.name() + "/");
        assertThat(cluster.exec("", "kubectl", "npu", "drain", Cluster.NODE, "--chip=3", "--timeout=1s")
                        .failed())
                .contains("disruption budget");
        assertThat(test.podsIn("Running")).containsExactly(first);

        test.kubectl("delete", "poddisruptionbudget", "all");
        String commands = Example.commandsFor(HealthIT.class, "docs/guides/maintenance.md");
        assertThat(cluster.exec("", "sh", "-ec", commands).succeeded())
                .contains("evicting pod " + test.name() + "/" + first, "chips [0, 1, 2, 3, 4, 5, 6, 7] reset");

        node.awaitNodeEvent("have booted after the requested reset of chip 3");
        assertThat(cluster.simulator("status")).doesNotContainPattern("\"resets\": ?0");
        eventually()
                .untilAsserted(
                        () -> assertThat(test.podsIn("Running")).hasSize(1).doesNotContain(first));
        test.kubectl("delete", "deployment", "serve");
    }

    @Test
    void aHungCallIsReportedBlocksNoProbeOrScrapeAndEndsInARestart(Cluster cluster) {
        Disruptions node = new Disruptions(cluster);
        node.awaitCards(8);
        int restarts = node.pluginRestarts();
        String plugin = cluster.kubectl(
                "get",
                "pods",
                Disruptions.PLUGIN,
                "--namespace=ascend-dra",
                "--output=jsonpath={.items[0].metadata.name}");
        String token = cluster.kubectl(
                "create", "token", "--namespace=ascend-dra", "ascend-dra-metrics-reader", "--audience=" + Driver.NAME);
        cluster.simulator("delay", "--call", "dcmi_get_device_health", "--ms", "600000");
        try {
            // A plugin that restarts hangs again, so a slow machine has further chances to see all this in one hang.
            eventually().untilAsserted(() -> {
                assertThat(cluster.report().message()).contains("has hung");
                cluster.kubectl("get", "--raw", "/api/v1/namespaces/ascend-dra/pods/" + plugin + ":8080/proxy/healthz");
                cluster.post("kubelet-plugin", "9443/proxy/metrics", token).succeeded();
                assertThat(cluster.offered("card")).isEmpty();
            });
        } finally {
            cluster.simulator("delay", "--call", "dcmi_get_device_health", "--ms", "0");
        }
        node.awaitCards(8);
        eventually().until(() -> node.pluginRestarts() > restarts);
    }
}
