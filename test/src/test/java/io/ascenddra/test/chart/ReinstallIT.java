package io.ascenddra.test.chart;

import static io.ascenddra.test.chart.Request.share;
import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Mishaps;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

/** It is among the tests that break things, since it takes the driver away. */
@OnCluster(values = Mishaps.VALUES)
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
        // Only once the API server has dropped the policies can it lose sight of the ConfigMap.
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
                        Mishaps.VALUES,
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
