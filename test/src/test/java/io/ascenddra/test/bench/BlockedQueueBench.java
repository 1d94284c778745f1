package io.ascenddra.test.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Placements;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** How long a pod with no NPU waits while the scheduler tries an 8-card job on nodes that each have seven cards free. */
@OnCluster
class BlockedQueueBench {
    private static final int NODES = 20;
    private static final int ROUNDS = 5;
    private static final double TARGET_SECONDS = 1;

    @Test
    void unrelatedPodBehindAJobThatCannotBePlaced(Cluster cluster, Namespace test) throws IOException {
        String pinned = Files.readString(Cluster.CHECKOUT.resolve("deploy/examples/topology/two-nodes.yaml"))
                .split("\n---\n", 2)[0];
        test.apply(pinned, Claim.cards(8).asTemplate("count"));
        Placements pods = new Placements(test);
        try (FakeNodes nodes = FakeNodes.create(cluster, NODES)) {
            takeOneCardOfEach(nodes, pods, test);
            Pod legacy = FakeNodes.pod("job", "");
            legacy.getSpec()
                    .getContainers()
                    .get(0)
                    .setResources(new ResourceRequirementsBuilder()
                            .addToLimits("huawei.com/Ascend910", new Quantity("8"))
                            .build());

            System.out.printf(
                    "%nAn unrelated pod, created to bound; %d nodes, %d rounds%n%-44s %8s %8s%n",
                    NODES, ROUNDS, "", "median", "worst");
            measure("behind nothing (baseline)", Optional.empty(), pods);
            measure("behind count: 8", Optional.of(FakeNodes.pod("job", "count")), pods);
            double worst = Math.max(
                    measure(
                            "behind one request a card (recommended)",
                            Optional.of(FakeNodes.pod("job", "eight-cards")),
                            pods),
                    measure("behind huawei.com/Ascend910: 8 (generated)", Optional.of(legacy), pods));
            System.out.printf(
                    "target for the last two, %.0f s: %s%n%n",
                    TARGET_SECONDS, worst <= TARGET_SECONDS ? "met" : "MISSED");
            pods.clear();
        }
    }

    /** The last chip, which a request that is pinned by index checks last. */
    private static void takeOneCardOfEach(FakeNodes nodes, Placements pods, Namespace test) {
        test.apply(Claim.cards(1).asTemplate("one"));
        for (String node : nodes.names()) {
            Pod pod = FakeNodes.pod(node, "one");
            pod.getSpec().getNodeSelector().put("kubernetes.io/hostname", node);
            pods.submit(pod);
        }
        nodes.names().forEach(pods::nodeOf);
    }

    private static double measure(String what, Optional<Pod> job, Placements pods) {
        List<Double> seconds = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            job.ifPresent(pod -> {
                pods.submit(pod);
                pods.awaitClaimOf("job");
            });
            long start = System.nanoTime();
            pods.place("unrelated", "");
            seconds.add((System.nanoTime() - start) / 1e9);
            pods.remove("unrelated");
            job.ifPresent(pod -> {
                assertThat(pods.isPlaceable("job")).isFalse();
                pods.remove("job");
            });
        }
        Collections.sort(seconds);
        System.out.printf("%-44s %6.2f s %6.2f s%n", what, seconds.get(ROUNDS / 2), seconds.get(ROUNDS - 1));
        return seconds.get(ROUNDS - 1);
    }
}
