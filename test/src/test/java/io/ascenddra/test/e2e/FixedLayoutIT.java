package io.ascenddra.test.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Burn;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@OnCluster(gates = false, values = "deploy/examples/values/fixed-chips.yaml")
class FixedLayoutIT {
    @Test
    void wholeCardsWork(Cluster cluster, Namespace test) {
        assertThat(cluster.offered("card")).hasSize(6);
        test.start("cards", Claim.cards(6));

        assertThat(test.burn("cards", "")).extracting("devices", "error").containsExactly(6, 0);
    }

    @Test
    void aChipFixedToTemplatesGivesThoseAndNoMore(Cluster cluster, Namespace test) {
        test.apply(atLeast("ascend-vnpu", "7Gi").withIdlePods("a", "b", "c"));
        test.awaitRunning("a", "b", "c");
        test.apply(atLeast("ascend-vnpu", "7Gi").withIdlePods("fourth"));

        test.awaitEvent("fourth", "settings.fixedChips");
        assertThat(cluster.vnpuTemplates()).containsExactlyInAnyOrder("vir10_3c_16g", "vir05_1c_8g", "vir05_1c_8g");
        assertThat(test.burn("a", "")).extracting("devices", "error").containsExactly(1, 0);
    }

    @Test
    void aChipFixedToTenSharesGivesEachATenthAndSaysSo(Namespace test) {
        String[] pods = IntStream.range(0, 10).mapToObj(i -> "share-" + i).toArray(String[]::new);
        test.apply(atLeast("ascend-share", "2Gi").withIdlePods(pods));
        test.awaitRunning(pods);

        assertThat(test.burn("share-9", "--alloc 3Gi"))
                .extracting("totalBytes", "error")
                .containsExactly(2867L << 20, Burn.OUT_OF_MEMORY);
        test.awaitEvent("share-9", "capacity.requests is dropped", "with 10 cores and 2867Mi");
    }

    @Test
    void nothingIsLent(Cluster cluster, Namespace test) {
        String claim = Claim.exactly("deviceClassName: ascend-spare, capacity: {requests: {memory: 1Gi}}")
                .asClaim("spare");

        assertThat(test.tryKubectl(claim, "create", "--filename=-").failed())
                .contains("the fixed layout, which lends nothing");
        assertThat(cluster.slices()).isNotEmpty().noneMatch(Cluster::isSpare);
    }

    private static Claim atLeast(String deviceClass, String memory) {
        return Claim.exactly("deviceClassName: %s, %s"
                .formatted(deviceClass, Claim.where("size.memory.compareTo(quantity('%s')) >= 0".formatted(memory))));
    }
}
