package io.ascenddra.test.chart;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

/** What happens to a running release after a bad upgrade or a deletion. */
@OnCluster(values = Disruptions.VALUES)
class ReleaseRepairIT {
    private static final String NAMESPACE = "--namespace=ascend-dra";

    @Test
    void settingsThatOnlyTheProgramsCanRefuseFailTheUpgradeBeforeAnythingChanges(Cluster cluster) {
        String[] versions = {
            "get",
            NAMESPACE,
            "daemonsets,deployments,configmaps",
            "--selector=app.kubernetes.io/name=ascend-dra",
            "--field-selector=metadata.name!=ascend-dra-check-settings,metadata.name!=ascend-dra-cluster",
            "--output=jsonpath={..generation} {..data}"
        };
        String before = cluster.kubectl(versions);

        Command upgrade = cluster.exec(
                "settings: {prices: [{deviceClass: ascend-npu, from: '2026-02-01', until: '2026-01-01', perChipHour: 1}]}",
                "helm",
                "upgrade",
                "ascend-dra",
                "deploy/chart",
                NAMESPACE,
                "--reuse-values",
                "--values=-");

        assertThat(upgrade.failed()).contains("prices[0]", "before from");
        assertThat(cluster.kubectl(versions)).isEqualTo(before);
        cluster.kubectl("delete", "jobs", NAMESPACE, "--selector=app.kubernetes.io/name=ascend-dra");
    }

    @Test
    void deletedSecretsAndPolicyParamsAreMadeAgainAndStayPartOfTheRelease(Cluster cluster, Namespace test) {
        cluster.kubectl(
                "delete",
                NAMESPACE,
                "--wait=false",
                "secret/ascend-dra-tls",
                "secret/ascend-dra-metrics-tls",
                "configmap/ascend-dra-cluster");

        eventually().untilAsserted(() -> {
            assertThat(cluster.kubectl(
                            "get", NAMESPACE, "configmap/ascend-dra-cluster", "--output=jsonpath={.data.layout}"))
                    .isEqualTo("dynamic");
            assertThat(cluster.kubectl("get", NAMESPACE, "secret/ascend-dra-metrics-tls", "--output=jsonpath={.data}"))
                    .contains("tls.key");
        });
        new Disruptions(cluster).helmUpgrade("monitoring.dashboard=true");

        String translated =
                "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: main, image: none, resources: {limits: {huawei.com/Ascend910: 1}}}]}}";
        eventually()
                .untilAsserted(() -> assertThat(cluster.exec(
                                        translated,
                                        "kubectl",
                                        "create",
                                        "--namespace=" + test.name(),
                                        "--dry-run=server",
                                        "--output=yaml",
                                        "--filename=-")
                                .succeeded())
                        .contains("resourceClaimTemplateName"));
    }
}
