package io.ascenddra.test.chart;

import static io.ascenddra.test.chart.Request.share;
import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

@OnCluster(gates = false, values = "deploy/examples/values/fixed-chips.yaml")
class FixedLayoutAdmissionIT {
    @Test
    void aShareIsNotRefusedForAmountsThatTheApiServerDrops(Cluster cluster) {
        eventually()
                .untilAsserted(() -> assertThat(cluster.kubectl(
                                "get", "--namespace=ascend-dra", "configmap/ascend-dra-cluster", "--output=yaml"))
                        .contains("layout: fixed"));

        share("cores: 30, memory: 8Gi")
                .withPolicy("fixed-share")
                .submitInEveryForm(cluster)
                .succeeded();
    }

    @Test
    void wrongParametersAreStillRefused(Cluster cluster) {
        eventually()
                .untilAsserted(() -> assertThat(share("")
                                .withPolicy("burst")
                                .submitInEveryForm(cluster)
                                .failed())
                        .contains("the policy is unknown"));
    }
}
