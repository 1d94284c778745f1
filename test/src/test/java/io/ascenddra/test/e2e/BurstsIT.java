package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Burst;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

@OnCluster
class BurstsIT {
    @Test
    void fourHundredMixedClaimsOnFiftyNodesAreAllPlacedThroughChurnAndNoOverbookingRemains(
            Cluster cluster, Namespace test) {
        try (FakeNodes nodes = FakeNodes.create(cluster, 50);
                Burst burst = new Burst(test)) {
            assertThat(nodes.names()).hasSize(50);
            burst.place(Burst.MIXED);
            burst.churn(new Random(1));
        }
    }

    @Test
    void aBurstThatFillsTheClusterExactlyIsFullyPlaced(Cluster cluster, Namespace test) {
        try (FakeNodes nodes = FakeNodes.create(cluster, 4);
                Burst burst = new Burst(test)) {
            int half = nodes.names().size() * 8 / 2;
            burst.place(Map.of(Claim.cards(1), half, Claim.share("cores: 25, memory: 7Gi"), half * 4));
        }
    }

    @Test
    void aMixedBurstOfDeploymentsOnTheRealNodeAllRuns(Cluster cluster, Namespace test) {
        test.apply(
                Claim.cards(1).asTemplate("card"),
                Claim.vnpu("vir05_1c_8g").asTemplate("vnpu"),
                Claim.share("cores: 20, memory: 4Gi").asTemplate("share"),
                Pods.deployment("cards", 3, "card"),
                Pods.deployment("vnpus", 8, "vnpu"),
                Pods.deployment("shares", 10, "share"));

        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).hasSize(21));
        eventually().untilAsserted(() -> assertThat(cluster.report().prepared()).hasSize(21));
    }
}
