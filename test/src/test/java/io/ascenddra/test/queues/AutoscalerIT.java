package io.ascenddra.test.queues;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Placements;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An autoscaler tries a pending pod on a copy of a node and of its slices, which no controller ever sees. */
@OnCluster(kubernetes = "1.37")
class AutoscalerIT {
    @Test
    void eachKindFitsACopyOfAFreshNode(Cluster cluster, Namespace test) {
        eventually().untilAsserted(() -> assertThat(cluster.steering()).startsWith("off"));
        Map<String, Claim> kinds = Map.of(
                "card",
                Claim.cards(2),
                "vnpu",
                Claim.vnpu("vir10_3c_16g"),
                "share",
                Claim.share("cores: 30, memory: 8Gi"));
        kinds.forEach((name, claim) -> test.apply(claim.asTemplate(name)));
        List<ResourceSlice> fresh = cluster.slices();
        Placements pods = new Placements(test);

        cluster.scaleController(0);
        try (FakeNodes copy = FakeNodes.copyOf(cluster, fresh)) {
            kinds.keySet().forEach(kind -> {
                pods.submit(kind, kind, Map.of());
                assertThat(pods.devicesOf(kind))
                        .allMatch(device -> device.startsWith(copy.names().get(0) + "/" + kind));
            });
            pods.clear();
        } finally {
            cluster.scaleController(1);
        }
    }
}
