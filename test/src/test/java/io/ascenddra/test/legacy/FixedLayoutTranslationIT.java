package io.ascenddra.test.legacy;

import static io.ascenddra.test.legacy.LegacyPods.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

@OnCluster(gates = false, values = "deploy/examples/values/fixed-chips.yaml")
class FixedLayoutTranslationIT {
    @Test
    void aRequestGetsTheSmallestFixedDeviceThatCoversItOrARefusal(Cluster cluster, Namespace test) {
        test.apply(
                pod("tenth", "~vnpu-number: 1, ~vnpu-cores: 10, ~vnpu-memory.1Gi: 2", ""),
                pod("half", "~vnpu-number: 1, ~vnpu-cores: 50, ~vnpu-memory.1Gi: 8", ""));

        test.awaitRunning("tenth", "half");
        assertThat(test.burn("tenth", "").totalBytes()).isEqualTo(2867L << 20);
        assertThat(cluster.vnpuTemplates()).containsExactly("vir10_3c_16g");
        assertThat(test.tryApply(pod("more", "~vnpu-number: 1, ~vnpu-cores: 60, ~vnpu-memory.1Gi: 8", ""))
                        .failed())
                .contains("no device of settings.fixedChips covers");
    }
}
