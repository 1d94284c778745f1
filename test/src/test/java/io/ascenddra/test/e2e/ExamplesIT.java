package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

@OnCluster
class ExamplesIT {
    @Test
    void everyExampleRunsToCompletion(Namespace test) {
        long pods = test.kubectl("apply", "--filename=deploy/examples")
                .lines()
                .filter(line -> line.startsWith("pod/"))
                .count();

        assertThat(pods).isPositive();
        eventually().untilAsserted(() -> assertThat(test.podsIn("Succeeded")).hasSize((int) pods));
    }

    @Test
    void theClaimOfTheReadmeRuns(Namespace test) throws IOException {
        String manifest = Files.readString(Cluster.CHECKOUT.resolve("README.md"))
                .split("```yaml\n", 2)[1]
                .split("```", 2)[0];
        test.apply(manifest, Pods.idle("reader", "resourceClaimTemplateName: third"));
        test.awaitRunning("reader");

        assertThat(test.burn("reader", "").totalBytes()).isEqualTo(8L << 30);
    }
}
