package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Burst;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.PaperNodes;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** From the creation of the ReplicaSets until 400 pods are placed on 50 nodes and no chip is overbooked. */
@OnCluster
class BurstBench {
    private static final int ROUNDS = 3;

    @Test
    void mixedClaimsAgainstCards(Cluster cluster, Namespace test) {
        Samples cards = new Samples();
        Samples mixed = new Samples();
        try (PaperNodes nodes = PaperNodes.create(cluster, 50)) {
            for (int round = 0; round < ROUNDS; round++) {
                cards.add(place(test, Map.of(Claim.cards(1), nodes.names().size() * 8)));
                mixed.add(place(test, Burst.MIXED));
            }
        }
        cards.print("400 card claims (baseline)");
        mixed.print("400 mixed claims");
        Samples.judge("ratio", mixed.median() / cards.median(), 1.3);
    }

    private static Duration place(Namespace test, Map<Claim, Integer> mix) {
        Cluster.eventually().until(() -> test.cluster().offered("card").size() == 51 * 8);
        try (Burst burst = new Burst(test)) {
            return burst.place(mix);
        }
    }
}
