package io.ascenddra.test.chart;

import static io.ascenddra.test.chart.Request.share;
import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

@OnCluster(gates = false, values = "deploy/examples/values/fixed-chips.yaml")
class FixedLayoutAdmissionIT {
    @Test
    void aShareNeedsASelectorInPlaceOfTheAmountsThatTheApiServerDrops(Cluster cluster) {
        eventually()
                .untilAsserted(() -> assertThat(cluster.kubectl(
                                "get", "--namespace=ascend-dra", "configmap/ascend-dra-cluster", "--output=yaml"))
                        .contains("layout: fixed"));

        eventually()
                .untilAsserted(() -> assertThat(share("cores: 30, memory: 8Gi")
                                .submitInEveryForm(cluster)
                                .failed()
                                .lines())
                        .filteredOn(line -> line.contains("ascend-dra-fixed-sizes")
                                && line.contains("choose the size with a selector"))
                        .hasSize(Request.FORMS));
        share("")
                .with(Claim.where("size.memory.compareTo(quantity('2Gi')) >= 0"))
                .withPolicy("fixed-share")
                .submitInEveryForm(cluster)
                .succeeded();
    }

    @Test
    void wrongParametersAreStillRefused(Cluster cluster) {
        eventually()
                .untilAsserted(() -> assertThat(share("")
                                .with(Claim.where("size.cores == quantity('10')"))
                                .withPolicy("burst")
                                .submitInEveryForm(cluster)
                                .failed())
                        .contains("the policy is unknown"));
    }
}
