package io.ascenddra.test.chart;

import static io.ascenddra.test.chart.Request.share;
import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

/** Runs with the disruptive tests, because it uninstalls the driver. */
@OnCluster(values = Disruptions.VALUES)
class ReinstallIT {
    private static final String VALUES = "test/lib/local-values.yaml";

    @Test
    void anUninstallLeavesNoSlicesAndAdmissionAndQuotasHoldThroughAReinstall(Cluster cluster, Namespace test) {
        test.apply(
                "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {npu.ascend-dra.io/cards: 1}}}");
        // No kubelet will remove the slices of this node.
        FakeNodes dead = FakeNodes.create(cluster, 1);
        eventually().untilAsserted(() -> shareWithoutMemory(cluster).failed());
        cluster.kubectl("delete", "--namespace=ascend-dra", "deployment/ascend-dra-controller", "--cascade=foreground");
        cluster.kubectl("delete", "--namespace=ascend-dra", "configmap/ascend-dra-cluster");
        eventually().untilAsserted(() -> shareWithoutMemory(cluster).succeeded());

        cluster.exec("", "helm", "uninstall", "ascend-dra", "--namespace=ascend-dra")
                .succeeded();
        eventually().untilAsserted(() -> assertThat(cluster.slices()).isEmpty());
        assertThat(cluster.kubectl("get", "node", Cluster.NODE, "--show-labels"))
                .doesNotContain("npu.ascend-dra.io/model");
        dead.close();
        // Here, because it needs a cluster without the release too.
        cluster.kubectl("delete", "--ignore-not-found", "crd/npunodes.npu.ascend-dra.io", "npuusage/prices");
        try (RenderedRelease release = RenderedRelease.install(cluster)) {
            theRenderedChartServesAndFollowsCertificatesAndSettings(release, test);
        }
        cluster.kubectl("delete", "npuusage/prices");
        // The API server stops watching the ConfigMap only after it has dropped the policies.
        eventually()
                .untilAsserted(
                        () -> share("cores: 101").submitInEveryForm(cluster).succeeded());
        test.apply(Claim.cards(1).withIdlePods("a", "b", "c"));
        eventually()
                .untilAsserted(() -> assertThat(test.kubectl("get", "resourceclaims", "--output=name")
                                .lines())
                        .hasSize(3));
        cluster.exec(
                        "",
                        "helm",
                        "install",
                        "ascend-dra",
                        "deploy/chart",
                        "--namespace=ascend-dra",
                        "--values",
                        VALUES,
                        "--values",
                        Disruptions.VALUES,
                        "--wait")
                .succeeded();

        eventually()
                .untilAsserted(
                        () -> assertThat(shareWithoutMemory(cluster).failed()).contains("needs a memory quota"));
        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).hasSize(1));
        assertThat(test.podsIn("Pending")).hasSize(2).allSatisfy(pod -> test.awaitEvent(pod, "cards is limited to 1"));
        test.delete("a", "b", "c");
        test.kubectl("delete", "resourcequota/team");
    }

    private static void theRenderedChartServesAndFollowsCertificatesAndSettings(
            RenderedRelease release, Namespace test) {
        Cluster cluster = release.cluster();
        Disruptions node = new Disruptions(cluster);
        release.issueCertificate("first", "rsa:2048");
        node.awaitCards(8);
        eventually().untilAsserted(() -> assertThat(release.servedCertificate()).containsPattern("CN ?= ?first"));
        test.start("one", Claim.cards(1));
        assertThat(cluster.exec("", "kubectl", "npu", "doctor").out())
                .contains("ready in namespace " + RenderedRelease.NAMESPACE);
        // Only the plugin's pod can tell the temperature.
        eventually()
                .untilAsserted(() -> assertThat(
                                cluster.exec("", "kubectl", "npu", "top").out())
                        .containsPattern("\\d+C, \\d+W"));
        String instances = release.instances();
        cluster.simulator("health", "--chip", "1", "--level", "3");
        node.awaitCards(7);

        release.issueCertificate("second", "ec -pkeyopt ec_paramgen_curve:P-256");
        release.apply("""
                {health: {ignoredCodes: ["80E3A201"], recoverySeconds: 0},
                 prices: [{deviceClass: ascend-npu, from: 2000-01-01, perChipHour: 7}]}""");
        node.awaitCards(8);
        cluster.simulator("health", "--chip", "1", "--level", "0");
        eventually().untilAsserted(() -> assertThat(release.servedCertificate()).containsPattern("CN ?= ?second"));
        eventually()
                .untilAsserted(() -> assertThat(cluster.kubectl("get", "npuusages", "--output=name"))
                        .contains("/prices"));
        test.delete("one");

        assertThat(release.instances()).isEqualTo(instances);
        assertThat(release.logMessages())
                .filteredOn(message -> message.startsWith("applied the changed"))
                .hasSize(2);
    }

    private static Command shareWithoutMemory(Cluster cluster) {
        return share("").submitInEveryForm(cluster);
    }
}
