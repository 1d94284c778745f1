package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Burst;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** From the creation of the ReplicaSets until 400 pods are placed on 50 nodes and no chip is overbooked. */
@OnCluster
class BurstBench {
    private static final int ROUNDS = 3;
    private static final List<String> PROGRAMS = List.of("kube-scheduler", "kube-apiserver", "dra-controller.jar");

    @Test
    void mixedClaimsAgainstCards(Cluster cluster, Namespace test) {
        Bursts cards = new Bursts(test);
        Bursts mixed = new Bursts(test);
        Bursts dummy = new Bursts(test);
        try (FakeNodes nodes = FakeNodes.create(cluster, 50)) {
            for (int round = 0; round < ROUNDS; round++) {
                new Disruptions(cluster).awaitCards(51 * 8);
                cards.place(Map.of(Claim.cards(1), nodes.names().size() * 8));
                new Disruptions(cluster).awaitCards(51 * 8);
                mixed.place(Burst.MIXED);
            }
        }
        try (FakeNodes nodes = FakeNodes.withDummyDevices(cluster, 50)) {
            for (int round = 0; round < ROUNDS; round++) {
                dummy.place(Map.of(
                        Claim.exactly("deviceClassName: " + FakeNodes.DUMMY),
                        nodes.names().size() * 8));
            }
        }
        dummy.print("400 plain devices of a dummy driver (baseline)");
        cards.print("400 card claims");
        Samples.judge(
                "ratio to the dummy", cards.times().median() / dummy.times().median(), 1.3);
        mixed.print("400 mixed claims");
        Samples.judge(
                "ratio to the cards", mixed.times().median() / cards.times().median(), 1.3);
    }

    private record Bursts(Namespace test, Samples times, CpuTimes cpu) {
        Bursts(Namespace test) {
            this(test, new Samples(), new CpuTimes(test.cluster(), PROGRAMS));
        }

        void place(Map<Claim, Integer> mix) {
            try (Burst burst = new Burst(test)) {
                cpu.during(() -> times.add(burst.place(mix)));
            }
        }

        void print(String what) {
            times.print(what);
            cpu.print();
        }
    }
}
