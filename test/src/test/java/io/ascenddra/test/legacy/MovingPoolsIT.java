package io.ascenddra.test.legacy;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static io.ascenddra.test.legacy.LegacyPods.deployment;
import static io.ascenddra.test.legacy.LegacyPods.dryRun;
import static io.ascenddra.test.legacy.LegacyPods.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

@OnCluster
class MovingPoolsIT {
    private static final String DRIVER = "--namespace=ascend-dra";
    private static final String LEGACY = pod("legacy", "~Ascend910: 1", "");

    @Test
    void aNodeWithAnotherPluginHasNoAllocatableDeviceAndKeepsThatPluginsPods(Cluster cluster, Namespace test) {
        try {
            advertise(cluster, "8");
            eventually().untilAsserted(() -> assertThat(cluster.offered("card")).isEmpty());

            assertThat(cluster.offered("partition")).isEmpty();
            assertThat(cluster.report().message())
                    .isEqualTo("another device plugin offers huawei.com/Ascend910; remove it from this node");
            assertThat(cluster.kubectl("get", "resourceslices", "--output=json"))
                    .contains("another device plugin offers");
            assertThat(dryRun(test, LEGACY).succeeded()).doesNotContain("resourceClaims");
        } finally {
            advertise(cluster, null);
            eventually().untilAsserted(() -> assertThat(cluster.offered("card")).hasSize(8));
        }
    }

    @Test
    void withoutTheControllerOnlyLegacyRequestsAreBlocked(Cluster cluster, Namespace test) {
        try {
            cluster.kubectl("scale", DRIVER, "deployment/ascend-dra-controller", "--replicas=0");
            eventually()
                    .untilAsserted(
                            () -> assertThat(dryRun(test, LEGACY).failed()).contains("no endpoints available"));

            dryRun(
                            test,
                            pod("plain", "cpu: 1", ""),
                            pod("zero", "~Ascend910: 0", ""),
                            pod("nic", "~ub_rdma: 1", ""),
                            deployment("later", "~Ascend910: 1"),
                            Claim.cards(1).withIdlePods("native"))
                    .succeeded();
        } finally {
            cluster.kubectl("scale", DRIVER, "deployment/ascend-dra-controller", "--replicas=1");
            eventually().untilAsserted(() -> dryRun(test, LEGACY).succeeded());
        }
    }

    @Test
    void translationCanBeLimitedToLabelledNamespaces(Cluster cluster, Namespace test) {
        String upgrade = "helm upgrade ascend-dra deploy/chart --reuse-values " + DRIVER
                + " --set translation.namespaceSelector.matchLabels.npu-driver=ascend-dra";
        cluster.exec("", upgrade.split(" ", -1)).succeeded();
        try {
            eventually()
                    .untilAsserted(
                            () -> assertThat(dryRun(test, LEGACY).succeeded()).doesNotContain("resourceClaims"));
            cluster.kubectl("label", "namespace", test.name(), "npu-driver=ascend-dra");
            eventually()
                    .untilAsserted(
                            () -> assertThat(dryRun(test, LEGACY).succeeded()).contains("resourceClaims"));
        } finally {
            cluster.exec("", "helm", "rollback", "ascend-dra", DRIVER).succeeded();
            cluster.kubectl("label", "namespace", test.name(), "npu-driver-");
            eventually()
                    .untilAsserted(() -> assertThat(
                                    dryRun(test, pod("a", "~Ascend910: 99", "")).failed())
                            .contains("99 chips"));
        }
    }

    @Test
    void aConvertedManifestRunsWithoutTranslation(Cluster cluster, Namespace test) {
        String converted = cluster.exec(
                        pod("converted", "~vnpu-number: 1, ~vnpu-cores: 25, ~vnpu-memory.1Gi: 3", ""),
                        "kubectl",
                        "npu",
                        "convert",
                        "-f",
                        "-")
                .succeeded();

        assertThat(converted).doesNotContain("huawei.com");
        test.apply(converted);
        test.awaitRunning("converted");
        assertThat(test.burn("converted", "").totalBytes()).isEqualTo(3L << 30);
    }

    @Test
    void lostCertificatesAreReplacedWithoutARestart(Cluster cluster, Namespace test) {
        String[] trusted = {
            "get", "mutatingwebhookconfiguration/ascend-dra", "--output=jsonpath={.webhooks[0].clientConfig.caBundle}"
        };
        String before = cluster.kubectl(trusted);
        assertThat(cluster.kubectl(
                        "get",
                        "mutatingwebhookconfiguration/ascend-dra",
                        "--output=jsonpath={.metadata.managedFields[*].manager}"))
                .as("Helm cannot roll back a field that another manager owns")
                .contains("helm")
                .doesNotContain("ascend-dra");

        cluster.kubectl("patch", DRIVER, "secret/ascend-dra-tls", "--type=merge", "--patch={\"data\": null}");

        eventually()
                .untilAsserted(
                        () -> assertThat(cluster.kubectl(trusted)).isNotEmpty().isNotEqualTo(before));
        eventually().untilAsserted(() -> dryRun(test, LEGACY).succeeded());
    }

    /** As the kubelet does for a device plugin. */
    private static void advertise(Cluster cluster, String chips) {
        String amount = "{\"huawei.com/Ascend910\": %s}".formatted(chips == null ? null : '"' + chips + '"');
        cluster.kubectl(
                "patch",
                "node",
                Cluster.NODE,
                "--subresource=status",
                "--type=merge",
                "--patch={\"status\": {\"capacity\": %1$s, \"allocatable\": %1$s}}".formatted(amount));
    }
}
