package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The time from a pod's creation to its binding, which follows the allocation of its claim. */
@OnCluster
class FirstShareBench {
    private static final int ROUNDS = 15;

    @Test
    void firstShareOnAnIdleNode(Namespace test) {
        Samples card = new Samples();
        Samples share = new Samples();
        Samples eightAfter = new Samples();
        try (PodTimes times = new PodTimes(test)) {
            for (int round = 0; round < ROUNDS; round++) {
                card.add(bind(test, times, "card-" + round, Claim.cards(1)));
                share.add(bind(test, times, "share-" + round, Claim.share("cores: 30, memory: 8Gi")));
                eightAfter.add(bind(test, times, "eight-" + round, Claim.cards(8)));
            }
        }
        card.print("created to bound: one card (baseline)");
        share.print("the first share on an idle node");
        eightAfter.print("eight cards right after the last share");
        Samples.judge("ratio of the first share", share.median() / card.median(), 1.2);
    }

    private static Duration bind(Namespace test, PodTimes times, String pod, Claim claim) {
        test.apply(claim.withIdlePods(pod));
        times.await(pod, "Running");
        test.delete(pod);
        return times.await(pod, "bound");
    }
}
