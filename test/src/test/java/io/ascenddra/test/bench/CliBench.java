package io.ascenddra.test.bench;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** {@code kubectl npu top} and {@code why} beside {@code kubectl get pods}, on one node and on 1,000. */
@OnCluster
class CliBench {

    private static final int RUNS = 7;
    /** The first run of a command makes its class archive in the background. */
    private static final Duration FOR_THE_ARCHIVE = Duration.ofSeconds(10);

    @Test
    void topAndWhyAgainstGetPods(Cluster cluster, Namespace test) throws Exception {
        test.start("running", Claim.share("cores: 20, memory: 2Gi"));
        test.apply(Claim.cards(16).withIdlePods("waiting"));
        time(test, "top, the first run", "npu top", 1);
        time(test, "why, the first run", "npu why waiting", 1);
        Thread.sleep(FOR_THE_ARCHIVE.toMillis());

        double target = 1.5 * time(test, "kubectl get pods", "get pods", RUNS) + 500;
        Samples.judge("top, ms", time(test, "top", "npu top -A", RUNS), target);
        Samples.judge("why, ms", time(test, "why", "npu why waiting", RUNS), target);

        String plugin = cluster.report().pluginPod();
        try (FakeNodes nodes = FakeNodes.create(cluster, 0)) {
            // The one real plugin answers for every node, so that top makes all its calls.
            nodes.growTo(
                    999,
                    (number, idle) -> new NodeReport(
                            idle.phase(),
                            null,
                            plugin,
                            idle.driverVersion(),
                            idle.summary(),
                            idle.chips(),
                            idle.prepared(),
                            idle.vnpus()));
            eventually()
                    .untilAsserted(() -> assertThat(cluster.kubectl("npu", "why", "waiting", "-n", test.name()))
                            .contains("It needs 16 cards"));
            Samples.judge("top with 1,000 nodes, ms", time(test, "top", "npu top -A", RUNS), 5000);
            Samples.judge("why with 1,000 nodes, ms", time(test, "why", "npu why waiting", RUNS), 5000);
            assertThat(cluster.exec("", "kubectl", "npu", "top").err()).isEmpty();
        }
    }

    /** Timed on the node, since entering it takes about as long as kubectl. */
    private static double time(Namespace test, String what, String command, int runs) {
        Samples samples = new Samples();
        for (int run = 0; run < runs; run++) {
            String script = "start=$(date +%%s%%N); kubectl %s -n %s >/dev/null && echo $(($(date +%%s%%N) - start))"
                    .formatted(command, test.name());
            samples.add(Duration.ofNanos(Long.parseLong(
                    test.cluster().exec("", "sh", "-c", script).succeeded().strip())));
        }
        samples.print(what);
        return samples.median();
    }
}
