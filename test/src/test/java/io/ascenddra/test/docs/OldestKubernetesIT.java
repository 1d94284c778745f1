package io.ascenddra.test.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

@OnCluster(kubernetes = "1.34")
class OldestKubernetesIT {
    @Test
    void theDemoRuns(Cluster cluster) {
        assertThat(cluster.kubectl("get", "--raw", "/version")).contains("\"v1.34.");

        assertThat(cluster.run("deploy/demo", "--again").succeeded().lines())
                .filteredOn(line -> line.endsWith("  ok"))
                .hasSize(5);
    }
}
