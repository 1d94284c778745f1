package io.ascenddra.test.chart;

import static io.ascenddra.test.chart.Request.share;
import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

/** Runs with the disruptive tests, because it uninstalls the driver. */
@OnCluster(values = Disruptions.VALUES)
class ReinstallIT {
    private static final String VALUES = "test/lib/local-values.yaml";

    @Test
    void anUninstallLeavesNoSlicesAndAdmissionFollowsTheLayoutThroughAReinstall(Cluster cluster) {
        // No kubelet will remove the slices of this node.
        FakeNodes dead = FakeNodes.create(cluster, 1);
        eventually().untilAsserted(() -> shareWithoutMemory(cluster).failed());
        cluster.kubectl("delete", "--namespace=ascend-dra", "deployment/ascend-dra-controller", "--cascade=foreground");
        cluster.kubectl("delete", "--namespace=ascend-dra", "configmap/ascend-dra-cluster");
        eventually().untilAsserted(() -> shareWithoutMemory(cluster).succeeded());

        cluster.exec("", "helm", "uninstall", "ascend-dra", "--namespace=ascend-dra")
                .succeeded();
        eventually().untilAsserted(() -> assertThat(cluster.slices()).isEmpty());
        dead.close();
        // The API server stops watching the ConfigMap only after it has dropped the policies.
        eventually()
                .untilAsserted(
                        () -> share("cores: 101").submitInEveryForm(cluster).succeeded());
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
    }

    private static Command shareWithoutMemory(Cluster cluster) {
        return share("").submitInEveryForm(cluster);
    }
}
