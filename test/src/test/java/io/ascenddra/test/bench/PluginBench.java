package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Burst;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Measures the plugin's latency and memory. The claims are allocated on fake nodes, and {@link PluginProbe} acts as the
 * kubelet.
 */
@OnCluster
class PluginBench {
    @Test
    void prepareStartAndMemory(Cluster cluster, Namespace test) {
        try (FakeNodes nodes = FakeNodes.create(cluster, 1);
                Burst burst = new Burst(test)) {
            burst.place(Map.of(Claim.share("cores: 5, memory: 1Gi"), 160));
            nodes.growTo(2);
            burst.place(Map.of(Claim.cards(1), 8));
            String java =
                    Path.of(System.getProperty("java.home"), "bin", "java").toString();
            System.out.print(cluster.exec(
                            "",
                            java,
                            "-XX:TieredStopAtLevel=1",
                            "-XX:+UseSerialGC",
                            "-cp",
                            System.getProperty("java.class.path"),
                            PluginProbe.class.getName(),
                            test.name())
                    .succeeded());
        }
    }
}
