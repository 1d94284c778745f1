package io.ascenddra.test.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The controller's heap with the 4,000 claims of {@link ScaleBench}, as the baseline, and with ten times as many. */
@OnCluster
class ClaimMemoryBench {
    private static final int USUAL = 4000;

    @Test
    void tenTimesTheClaims(Cluster cluster, Namespace test) throws Exception {
        ControllerHeap.enable(cluster);
        try {
            double none = measure(test, 0, 0);
            double usual = measure(test, 0, USUAL);
            double tenfold = measure(test, USUAL, 10 * USUAL);

            Samples.judge("growth of the heap", tenfold / usual, 10);
            Samples.judge("growth of the heap that the claims take", (tenfold - none) / (usual - none), 11);
        } finally {
            cluster.client()
                    .raw(
                            "/apis/resource.k8s.io/v1/namespaces/%s/resourceclaims".formatted(test.name()),
                            "DELETE",
                            null);
        }
    }

    /** The controller is stopped while the claims are created, so that it then has to list them all. */
    private static double measure(Namespace test, int had, int count) throws Exception {
        Cluster cluster = test.cluster();
        cluster.scaleController(0);
        IntStream.range(had, count)
                .parallel()
                .forEach(i -> cluster.client()
                        .resource(Claim.exactly(
                                        "deviceClassName: ascend-share, capacity: {requests: {cores: 10, memory: 2Gi}}, "
                                                + Claim.where("npu.index != " + i))
                                .asClaim("claim-" + i))
                        .inNamespace(test.name())
                        .create());
        Samples start = new Samples();
        start.time(() -> cluster.scaleController(1));
        test.start("beside-" + count, Claim.share("memory: 1Gi"));
        double heap = ControllerHeap.mib(cluster);
        assertThat(cluster.controllerInstances()).as("restarts").endsWith(" 0");
        System.out.printf(
                "%d claims: ready after %.1f s, with %.0f MiB of live heap%n", count, start.median() / 1000, heap);
        return heap;
    }
}
