package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Placements;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** From one more pod's creation to its binding, on 50 nodes that are idle, and once 25 of them have 160 shares each. */
@OnCluster
class ManySharesBench {
    private static final int ROUNDS = 11;
    private static final int FULL_NODES = 25;
    private static final int SHARES_PER_NODE = 160;
    private static final Claim SHARE = Claim.share("cores: 5, memory: 1Gi");
    private static final List<String> KINDS = List.of("card", "vnpu", "share");

    @Test
    void oneMorePod(Cluster cluster, Namespace test) {
        test.apply(
                Claim.cards(1).asTemplate("card"),
                Claim.vnpu("vir05_1c_8g").asTemplate("vnpu"),
                SHARE.asTemplate("share"));
        try (FakeNodes nodes = FakeNodes.create(cluster, 2 * FULL_NODES)) {
            KINDS.forEach(kind -> bind(test, kind).print("one " + kind + " in an empty cluster (baseline)"));
            nodes.names().subList(0, FULL_NODES).parallelStream()
                    .forEach(node -> IntStream.range(0, SHARES_PER_NODE)
                            .forEach(i -> FakeNodes.allocate(
                                    test,
                                    SHARE.asClaim(node + "-" + i),
                                    node,
                                    "device: share-%d, shareID: %s, consumedCapacity: {cores: 5, memory: 1Gi, tenants: 1}"
                                            .formatted(i % 8, UUID.randomUUID()))));
            KINDS.forEach(kind -> bind(test, kind).print("one " + kind + " beside 4,000 shares"));
        } finally {
            cluster.client()
                    .resources(ResourceClaim.class)
                    .inNamespace(test.name())
                    .delete();
        }
    }

    private static Samples bind(Namespace test, String template) {
        Samples bound = new Samples();
        Placements pods = new Placements(test);
        try (PodTimes times = new PodTimes(test)) {
            for (int round = 0; round < ROUNDS; round++) {
                String pod = template + "-" + round;
                pods.submit(pod, template, Map.of());
                bound.add(times.await(pod, "bound"));
                pods.remove(pod);
            }
        }
        return bound;
    }
}
