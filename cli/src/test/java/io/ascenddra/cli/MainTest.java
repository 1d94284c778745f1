package io.ascenddra.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MainTest {
    private final FakeCluster cluster = new FakeCluster("node-1", "other");

    @ParameterizedTest
    @ValueSource(strings = {"top", "why", "doctor", "usage", "recommend"})
    void eachCommandHasHelpWithKubectlsFlags(String command) {
        assertThat(cluster.npu(command, "--help").out()).contains("kubectl npu " + command, "--context", "--output");
    }

    @Test
    void usageAndRecommendEachNameTheirOwnDefaultPeriod() {
        assertThat(cluster.npu("usage", "--help").out()).contains("Such as 30d");
        assertThat(cluster.npu("recommend", "--help").out()).contains("Such as 7d");
    }

    @Test
    void completesCommandsFlagsAndNames() {
        assertThat(cluster.npu("__complete", "--", "do").out()).isEqualTo("doctor\n:4\n");
        assertThat(cluster.npu("__complete", "--", "").out()).contains("top\n").doesNotContain("__complete", "--");
        assertThat(cluster.npu("__complete", "--", "usage", "--si").out()).isEqualTo("--since\n:4\n");
        assertThat(cluster.npu("__complete", "--", "doctor", "--smoke", "no").out())
                .isEqualTo("node-1\n:4\n");
    }

    @Test
    void aMisspeltCommandSuggestsTheNearestOne() {
        assertThat(cluster.npu("docter").err()).contains("Did you mean", "doctor");
    }
}
