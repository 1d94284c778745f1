package io.ascenddra.plugin.health;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.FaultClearance;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultHistoryTest {
    private static final Path SAMPLE = Path.of("src/test/resources/faults-v1.json");
    private static final Map<String, String> FIRST_REQUEST = FaultClearance.request(0, Instant.EPOCH);
    private static final Map<String, String> SECOND_REQUEST = FaultClearance.request(0, Instant.ofEpochSecond(1));

    @TempDir
    Path folder;

    /** Each fault is seen by a plugin of its own, and by the next one too. */
    private static void failAndRecover(TestNode node, int times) throws IOException {
        for (int i = 0; i < times; i++) {
            node.host.run("health --chip 0 --level 3 --no-event");
            node.monitor().poll();
            node.restart();
            node.monitor().poll();
            node.host.run("health --chip 0 --level 0");
            node.monitor().poll();
            node.restart();
        }
    }

    private static List<String> faults(TestNode node) {
        return node.monitor().chips().stream().map(Chip::fault).toList();
    }

    @Test
    void aChipThatKeepsFailingStaysOutAcrossRestartsAndEachRequestClearsItOnce() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            failAndRecover(node, 2);
            assertThat(faults(node)).containsOnlyNulls();
            failAndRecover(node, 1);
            assertThat(node.tryPrepare(TestClaim.of("a", "card-0"))).contains("80E3A201 keeps coming");

            node.monitor().clearOnRequest(FaultClearance.request(1, Instant.EPOCH));
            assertThat(node.monitor().isIsolated(0)).isTrue();
            node.monitor().clearOnRequest(FIRST_REQUEST);
            node.restart();
            failAndRecover(node, 2);
            assertThat(faults(node)).containsOnlyNulls();

            failAndRecover(node, 1);
            node.monitor().clearOnRequest(FIRST_REQUEST);
            assertThat(node.monitor().isIsolated(0)).isTrue();
            node.restart();
            node.monitor().clearOnRequest(SECOND_REQUEST);
            node.prepare(TestClaim.of("a", "card-0"));
        }
    }

    @Test
    void aDoubleBitErrorWhileNoPluginRanWithholdsTheChipAndTheSecondIsolatesIt() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.host.run("count --chip 0 --counter ecc-double --add 7");
            node.monitor().pollLinks(() -> {});
            node.host.run("count --chip 0 --counter ecc-single --add 100");
            node.monitor().pollLinks(() -> {});
            assertThat(faults(node)).containsOnlyNulls();

            for (String expected : List.of("its HBM had a double-bit error", "fault 80E01801 keeps coming")) {
                node.host.run("count --chip 0 --counter ecc-double --add 1");
                node.reboot(false);
                node.restart();
                node.monitor().pollLinks(() -> {});
                assertThat(faults(node).get(0)).startsWith(expected);
            }
        }
    }

    @Test
    void theEccCountIsNotReadDuringAReset() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.monitor().pollLinks(() -> {});
            node.monitor().ignoreWhileResetting(chip -> true);
            node.host.run("count --chip 0 --counter ecc-double --add 1");
            node.monitor().pollLinks(() -> {});
            assertThat(faults(node)).containsOnlyNulls();

            node.monitor().ignoreWhileResetting(chip -> false);
            node.monitor().pollLinks(() -> {});
            assertThat(faults(node)).containsExactly("its HBM had a double-bit error");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        (?s).*              | ''
        (?s)"links".*       | ''
        (?s)"history".*     | "history": {}}
        "version": 1        | "version": 2
        \\["80E01801"]      | null
        \\["80E01801"]      | ["80E0"]
        isolatedBy          | isolatedBx
        "kind": "HCCS"      | "kind": "PCIE"
        """)
    void anUnreadableHistoryWithholdsOnlyItsChipUntilANewRequest(String pattern, String damage) throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            String content = Files.readString(SAMPLE).replaceFirst(pattern, damage);
            Path file = Files.writeString(node.state.resolve("faults-0.json"), content);
            node.restart();
            node.monitor().pollLinks(() -> {});
            node.monitor().clearOnRequest(FIRST_REQUEST);
            node.monitor().clearOnRequest(FIRST_REQUEST);

            assertThat(faults(node))
                    .containsExactly("its fault history is unreadable; kubectl npu uncordon clears it", null);
            assertThat(Files.readString(file)).isEqualTo(content);

            node.monitor().clearOnRequest(SECOND_REQUEST);
            node.restart();
            assertThat(faults(node)).containsOnlyNulls();
        }
    }

    @Test
    void aFailedWriteIsRepeatedAtTheNextPoll() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            failAndRecover(node, 2);
            Path obstacle = Files.createDirectories(node.state.resolve("faults-0.json.draft/full"));
            node.host.run("health --chip 0 --level 3 --no-event");
            node.monitor().poll();
            node.host.run("health --chip 0 --level 0");
            Files.delete(obstacle);
            Files.delete(obstacle.getParent());
            node.monitor().poll();
            node.restart();

            assertThat(node.monitor().isIsolated(0)).isTrue();
        }
    }

    @Test
    void version1OpensWholeButNotForAReplacedChip() throws IOException {
        Files.copy(SAMPLE, folder.resolve("faults-0.json"));
        Files.copy(SAMPLE, folder.resolve("faults-1.json"));
        List<Chip> chips = Fixtures.chips(2, "910B4");

        FaultHistory history = new FaultHistoryFile(folder, chips.get(0)).read().orElseThrow();
        ChipHealth health = new ChipHealth(Fixtures.DEFAULTS::health, "uuid-0", history);
        assertThat(health.history()).contains(history);
        assertThat(history)
                .extracting("clearance", "activeCodes", "doubleBitErrors")
                .containsExactly("2026-01-01T00:00:00Z", Set.of("80E18005"), 2L);
        assertThat(history.occurrences())
                .hasSize(4)
                .endsWith(new FaultHistory.Occurrence("80E18005", Recurrences.Source.POLL, 1767307201));
        assertThat(health.applyTo(chips.get(0)))
                .extracting("fault", "brokenLink")
                .containsExactly(
                        "fault 80E01801 keeps coming; kubectl npu uncordon clears it", "its RoCE link is down");

        assertThat(new FaultHistoryFile(folder, chips.get(1)).read()).contains(FaultHistory.empty("uuid-1"));
    }
}
