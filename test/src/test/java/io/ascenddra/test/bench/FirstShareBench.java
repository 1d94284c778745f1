package io.ascenddra.test.bench;

import static io.ascenddra.test.cluster.Cluster.eventually;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/**
 * What steering costs. Each figure is the time from a pod's creation to its binding, which follows the allocation of
 * its claim, as one watch sees the two.
 */
@OnCluster
class FirstShareBench {
    private static final int ROUNDS = 11;
    private static final double TARGET_SECONDS = 1;

    private final Map<String, Long> created = new ConcurrentHashMap<>();
    private final Map<String, Long> bound = new ConcurrentHashMap<>();

    @Test
    void firstShareOnAnIdleNode(Cluster cluster, Namespace test) throws IOException {
        Process watch = cluster.spawn(
                "kubectl",
                "get",
                "pods",
                "--namespace",
                test.name(),
                "--watch",
                "--output=jsonpath={.metadata.name} {.spec.nodeName}{\"\\n\"}");
        try {
            new Thread(() -> watch.inputReader().lines().forEach(this::note)).start();
            seconds(test, "until-the-watch-is-up", Claim.cards(1));
            List<Double> card = new ArrayList<>();
            List<Double> share = new ArrayList<>();
            List<Double> eightAfter = new ArrayList<>();
            for (int round = 0; round < ROUNDS; round++) {
                card.add(seconds(test, "card-" + round, Claim.cards(1)));
                share.add(seconds(test, "share-" + round, Claim.share("cores: 30, memory: 8Gi")));
                eightAfter.add(seconds(test, "eight-" + round, Claim.cards(8)));
            }
            System.out.printf(
                    "%nPod created to pod bound, %d rounds, simulated 8x910B4%n%-40s %8s %8s%n",
                    ROUNDS, "", "median", "worst");
            print("one card (baseline)", card);
            print("first share on an idle node", share);
            print("eight cards right after the last share", eightAfter);
            System.out.printf(
                    "target for the first share, %.0f s: %s%n%n",
                    TARGET_SECONDS, Collections.max(share) <= TARGET_SECONDS ? "met" : "MISSED");
        } finally {
            watch.destroy();
        }
    }

    private void note(String line) {
        String[] fields = line.strip().split(" ", -1);
        created.putIfAbsent(fields[0], System.nanoTime());
        if (fields.length > 1) {
            bound.putIfAbsent(fields[0], System.nanoTime());
        }
    }

    private double seconds(Namespace test, String pod, Claim claim) {
        test.start(pod, claim);
        eventually().until(() -> bound.containsKey(pod));
        test.delete(pod);
        return (bound.get(pod) - created.get(pod)) / 1e9;
    }

    private static void print(String what, List<Double> seconds) {
        List<Double> sorted = seconds.stream().sorted().toList();
        System.out.printf(
                "%-40s %6.3f s %6.3f s%n", what, sorted.get(sorted.size() / 2), sorted.get(sorted.size() - 1));
    }
}
