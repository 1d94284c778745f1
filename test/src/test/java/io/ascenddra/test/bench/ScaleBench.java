package io.ascenddra.test.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The controller with 100 nodes, as the baseline, and with 1,000. Half of the chips are allocated. */
@OnCluster
class ScaleBench {
    private static final int CHANGES = 21;
    private static final int FAILOVERS = 3;
    private static final int CLAIMS_PER_NODE = 4;

    /** Longer than any of the controller's timers. */
    private static final Duration REST = Duration.ofSeconds(65);

    private record Figures(double takeoverMillis, double changeMillis, double heapMib) {}

    @Test
    void aThousandNodesAgainstAHundred(Cluster cluster, Namespace test) throws Exception {
        ControllerHeap.enable(cluster);
        try (FakeNodes nodes = FakeNodes.create(cluster, 0)) {
            Figures few = measure(test, nodes, 100);
            Figures many = measure(test, nodes, 1000);
            Samples.judge("the slowest change, ms", many.changeMillis(), 1000);
            Samples.judge("live heap, MiB", many.heapMib(), 200);
            Samples.judge("growth of the heap", many.heapMib() / few.heapMib(), 10);
            Samples.judge("growth of the takeover", many.takeoverMillis() / few.takeoverMillis(), 10);

            Samples.judge("a new leader, ms", failOver(cluster, nodes), 5000);

            long before = sliceWrites(cluster);
            Thread.sleep(REST.toMillis());
            Samples.judge(
                    "slice writes in " + REST.toSeconds() + " s at rest", (double) (sliceWrites(cluster) - before), 0);
        } finally {
            cluster.client()
                    .resources(ResourceClaim.class)
                    .inNamespace(test.name())
                    .delete();
        }
    }

    private static Figures measure(Namespace test, FakeNodes nodes, int count) throws Exception {
        Cluster cluster = test.cluster();
        int had = nodes.names().size();
        nodes.growTo(count);
        nodes.names().subList(had, count).parallelStream().forEach(node -> allocate(test, nodes, node));
        String node = nodes.names().get(0);
        Samples takeover = new Samples();
        Samples change = new Samples();
        try (SliceWatch slice = new SliceWatch(cluster, node)) {
            takeover.time(() -> {
                cluster.kubectl("delete", "pods", Disruptions.CONTROLLER, "--namespace=ascend-dra");
                setFault(nodes, slice, node, true);
                setFault(nodes, slice, node, false);
            });
            for (int i = 0; i < CHANGES + 1; i++) {
                boolean bad = i % 2 == 0;
                change.time(() -> setFault(nodes, slice, node, bad));
            }
        }
        double heap = ControllerHeap.mib(cluster);
        takeover.print(count + " nodes: a new controller until it has caught up");
        change.print("one node's change published");
        System.out.printf("live heap: %.0f MiB%n", heap);
        return new Figures(takeover.median(), change.worst(), heap);
    }

    /** From the deletion of the leader's pod until the standby has published a change. */
    private static double failOver(Cluster cluster, FakeNodes nodes) throws Exception {
        String node = nodes.names().get(nodes.names().size() - 1);
        Samples failover = new Samples();
        cluster.scaleController(2);
        try (SliceWatch slice = new SliceWatch(cluster, node)) {
            for (int round = 0; round < FAILOVERS; round++) {
                Thread.sleep(REST.toMillis());
                Resource<Lease> lease =
                        cluster.client().leases().inNamespace("ascend-dra").withName("ascend-dra-controller");
                String leader = lease.require().getSpec().getHolderIdentity();
                boolean bad = round % 2 == 0;
                failover.time(() -> {
                    cluster.client()
                            .pods()
                            .inNamespace("ascend-dra")
                            .withName(leader)
                            .delete();
                    lease.waitUntilCondition(
                            held -> !leader.equals(held.getSpec().getHolderIdentity()), 1, TimeUnit.MINUTES);
                    setFault(nodes, slice, node, bad);
                });
            }
        }
        cluster.scaleController(1);
        failover.print("a standby until it publishes as the leader");
        return failover.median();
    }

    private static void setFault(FakeNodes nodes, SliceWatch slice, String node, boolean bad) {
        nodes.report(
                node,
                old -> new NodeReport(
                        old.phase(),
                        null,
                        null,
                        old.driverVersion(),
                        old.summary(),
                        old.chips().stream()
                                .map(chip -> chip.withFault(bad && chip.index() == 7 ? "alarm" : null))
                                .toList(),
                        old.prepared(),
                        old.vnpus()));
        slice.await("card-7", bad);
    }

    private static void allocate(Namespace test, FakeNodes nodes, String node) {

        List<PreparedDevice> prepared = new ArrayList<>();
        for (int chip = 0; chip < CLAIMS_PER_NODE; chip++) {
            ResourceClaim claim =
                    FakeNodes.allocate(test, Claim.cards(1).asClaim(node + "-" + chip), node, "device: card-" + chip);
            prepared.add(new PreparedDevice(
                    Claims.key(claim), claim.getMetadata().getUid(), "card-" + chip, null, null, null, null));
        }
        nodes.report(node, report -> report.withPrepared(prepared));
    }

    private static long sliceWrites(Cluster cluster) {
        long writes = cluster.apiServerMetric(
                "apiserver_request_total\\{.*dry_run=\"\".*resource=\"resourceslices\".*verb=\"(POST|PUT|PATCH|DELETE)\".*");
        assertThat(writes).as("slice writes so far").isPositive();
        return writes;
    }
}
