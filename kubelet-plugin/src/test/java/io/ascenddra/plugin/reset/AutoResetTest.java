package io.ascenddra.plugin.reset;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.plugin.TestClaim;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AutoResetTest {
    private static final String NEEDS_RESET = "health --chip 1 --level 2 --code 0x80E18008";

    @TempDir
    Path folder;

    private ResettableNode node(String health) throws IOException {
        ResettableNode node = new ResettableNode(folder, "2x910B4");
        node.health = Fixtures.settings("health: {%s}".formatted(health)).health();
        node.boot();
        return node;
    }

    private static void after(Duration time, ResettableNode node) {
        node.now = node.now.plus(time);
        node.plugin.monitor().poll();
        node.settle();
    }

    @Test
    void itIsOffUntilTheSettingChangesAndThenResetsOnce() throws IOException {
        try (ResettableNode node = node("")) {
            node.host.run(NEEDS_RESET);
            after(Duration.ZERO, node);
            assertThat(node.resetCounts()).containsOnly(0);

            node.health = Fixtures.settings("health: {autoReset: true}").health();
            after(Duration.ZERO, node);
            after(Duration.ofMinutes(10), node);

            assertThat(node.report().chips().get(1).fault())
                    .as("still recovering")
                    .isNotNull();
            assertThat(node.resetCounts()).containsOnly(1);
            assertThat(node.last().automatic()).isTrue();
            assertThat(node.eventReasons()).containsExactly("NpuResetStarted", "NpuResetSucceeded");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0x80E18008", "0x12345678"})
    void anIgnoredFaultOrOneThatNoResetClearsIsLeft(String code) throws IOException {
        try (ResettableNode node = node("autoReset: true, ignoredCodes: ['80E18008']")) {
            node.host.run("health --chip 1 --level 3 --code 0x12345679");
            after(Duration.ZERO, node);
            node.host.run("health --chip 1 --level 3 --code " + code);
            after(Duration.ZERO, node);

            assertThat(node.report().chips().get(1).fault()).isNotNull();
            assertThat(node.resetCounts()).containsOnly(0);
        }
    }

    @Test
    void itWaitsForAClaimAForeignVnpuAndACordonAndSaysSoOnceEach() throws IOException {
        try (ResettableNode node = node("autoReset: true")) {
            Duration minute = Duration.ofMinutes(1);
            node.plugin.with(TestClaim.of("neighbour", "card-0"));
            node.host.run(NEEDS_RESET);
            after(minute, node);
            after(minute, node);
            node.plugin.deleteClaim("neighbour");
            node.host.run("create-vnpu --chip 0 --template vir05_1c_8g");
            after(minute, node);
            node.host.run("destroy-vnpu --chip 0 --id 100");
            node.object.getMetadata().getLabels().put("npu.ascend-dra.io/withhold-chip-0", "rma");
            after(minute, node);

            assertThat(node.resetCounts()).containsOnly(0);
            assertThat(node.plugin.events)
                    .satisfiesExactly(
                            event -> assertThat(event.message()).contains("claim ml/neighbour"),
                            event -> assertThat(event.message()).contains("vNPU 100"),
                            event -> assertThat(event.message()).contains("chip 0 is cordoned"));

            node.object.getMetadata().getLabels().clear();
            after(minute, node);
            assertThat(node.resetCounts()).containsOnly(1);
        }
    }

    @Test
    void attemptsArePausedAndLimitedAcrossRestarts() throws IOException {
        try (ResettableNode node = node("autoReset: true, autoResetsPerDay: 7")) {
            node.host.run(NEEDS_RESET + " --persistent");
            after(Duration.ZERO, node);
            after(Duration.ofMinutes(4), node);
            assertThat(node.resetCounts()).containsOnly(1);

            for (int round = 0; round < 9; round++) {
                node.restart();
                after(Duration.ofMinutes(6), node);
            }
            assertThat(node.resetCounts()).containsOnly(7);
            assertThat(node.plugin.events).last().asString().contains("7 automatic resets in 24 hours");

            after(Duration.ofDays(1), node);
            assertThat(node.resetCounts()).containsOnly(8);
        }
    }
}
