package io.ascenddra.test.bench;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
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

        try (FakeNodes nodes = FakeNodes.create(cluster, 999)) {
            eventually()
                    .untilAsserted(() -> assertThat(cluster.kubectl("npu", "why", "waiting", "-n", test.name()))
                            .contains("It needs 16 cards"));
            Samples.judge("why with 1,000 nodes, ms", time(test, "why", "npu why waiting", RUNS), 5000);
            Samples.judge("top with 1,000 nodes, ms", topWithOnePluginForAll(test, nodes), 5000);
        }
    }

    /**
     * The controller is stopped, since it would mark each node whose plugin runs elsewhere as stopped, and {@code top}
     * would then not call it. An operator's {@code top} does not use the controller.
     */
    private static double topWithOnePluginForAll(Namespace test, FakeNodes nodes) {
        Cluster cluster = test.cluster();
        String plugin = cluster.report().pluginPod();
        cluster.scaleController(0);
        try {
            nodes.names().parallelStream().forEach(node -> nodes.report(node, report -> report.withPluginPod(plugin)));
            double millis = time(test, "top", "npu top -A", RUNS);
            // Only a plugin's answer has a chip's temperature.
            assertThat(cluster.kubectl("npu", "top", "-A")
                            .lines()
                            .filter(line -> line.matches(" +chip 0 .* [0-9]+C.*")))
                    .hasSize(1000);
            return millis;
        } finally {
            cluster.scaleController(1);
        }
    }

    /** Timed on the node, since entering it takes about as long as kubectl. A run that warns fails. */
    private static double time(Namespace test, String what, String command, int runs) {
        Samples wall = new Samples();
        Samples own = new Samples();
        CpuTimes others = new CpuTimes(test.cluster(), List.of("kube-apiserver", "kubelet-plugin.jar"));
        String script =
                "TIMEFORMAT='%%R %%U %%S'; { time kubectl %s -n %s >/dev/null; } 2>&1".formatted(command, test.name());
        for (int run = 0; run < runs; run++) {
            others.during(() -> {
                String times = new Disruptions(test.cluster()).sh(script).strip();
                assertThat(times).matches("[0-9. ]+");
                List<Duration> parts = Stream.of(times.split(" ", -1))
                        .map(seconds -> Duration.parse("PT" + seconds + "S"))
                        .toList();
                wall.add(parts.get(0));
                own.add(parts.get(1).plus(parts.get(2)));
            });
        }
        wall.print(what);
        own.print("  its own CPU time");
        others.print();
        return wall.median();
    }
}
