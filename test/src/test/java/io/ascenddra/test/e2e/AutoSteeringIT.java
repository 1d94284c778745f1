package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Burst;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.ScoringScheduler;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@OnCluster(kubernetes = "1.37")
class AutoSteeringIT {
    private static final Claim SHARE = Claim.share("cores: 25, memory: 7Gi");

    private static void awaitSteeringOff(Cluster cluster) {
        eventually().untilAsserted(() -> assertThat(cluster.steering()).startsWith("off"));
        eventually()
                .untilAsserted(() -> assertThat(cluster.slices())
                        .filteredOn(slice -> !Cluster.isSpare(slice))
                        .flatMap(slice -> slice.getSpec().getDevices())
                        .noneMatch(Cluster::isWithheld));
    }

    @Test
    void sharesAndVnpusPackAndCardsStayTogetherWithoutTheController(Cluster cluster, Namespace test) {
        awaitSteeringOff(cluster);
        cluster.scaleController(0);
        try {
            test.apply(Claim.vnpu("vir05_1c_8g").withIdlePods("v0", "v1", "v2", "v3"));
            test.awaitRunning("v0", "v1", "v2", "v3");
            test.apply(SHARE.withIdlePods("s0", "s1"), Claim.cards(4).withIdlePods("cards"));
            test.awaitRunning("s0", "s1", "cards");
        } finally {
            cluster.scaleController(1);
        }

        assertThat(List.of("v0", "v1", "v2", "v3"))
                .flatMap(test::devicesOf)
                .allMatch(device -> device.startsWith("vnpu-0-"));
        assertThat(List.of("s0", "s1")).flatMap(test::devicesOf).containsOnly("share-1");
        assertThat(test.devicesOf("cards")).containsExactlyInAnyOrder("card-4", "card-5", "card-6", "card-7");
    }

    @Test
    void sharesStillSpreadOnRequest(Cluster cluster, Namespace test) {
        awaitSteeringOff(cluster);

        test.kubectl("apply", "--filename=deploy/examples/teams/spread.yaml");

        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).hasSize(3));
        assertThat(test.podsIn("Running")).map(test::devicesOf).doesNotHaveDuplicates();
    }

    @Test
    void aPodOfAnUnknownSchedulerWaitsUntilSteeringIsOnAndBothSwitchesUnderLoadOverbookNothing(
            Cluster cluster, Namespace test) throws IOException {
        try (ScoringScheduler other = new ScoringScheduler(cluster);
                FakeNodes nodes = FakeNodes.create(cluster, 6);
                Burst burst = new Burst(test)) {
            awaitSteeringOff(cluster);
            Namespace beside = Namespace.create(cluster);
            beside.apply(SHARE.asTemplate("share"));
            burst.place(Map.of(Claim.cards(1), nodes.names().size(), Claim.vnpu("vir05_1c_8g"), 20, SHARE, 30));
            Random random = new Random(1);
            CompletableFuture<Void> load = CompletableFuture.runAsync(() -> {
                for (String state : List.of("on", "off")) {
                    eventually().until(() -> {
                        burst.churn(random);
                        return cluster.steering().startsWith(state);
                    });
                }
                burst.churn(random);
            });

            Pod pod = FakeNodes.pod("other", "share");
            pod.getSpec().setSchedulerName(ScoringScheduler.NAME);
            assertThat(cluster.client()
                            .resource(pod)
                            .inNamespace(beside.name())
                            .create()
                            .getSpec()
                            .getSchedulingGates())
                    .extracting("name")
                    .containsExactly("npu.ascend-dra.io/steering");
            other.in(beside).nodeOf("other");
            assertThat(cluster.steering())
                    .isEqualTo("on, because scheduler scoring is in use, and its version is not known");
            other.in(beside).clear();

            load.join();
        }
    }
}
