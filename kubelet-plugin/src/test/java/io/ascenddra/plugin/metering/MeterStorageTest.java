package io.ascenddra.plugin.metering;

import static io.ascenddra.plugin.metering.MeteredNode.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.settings.Billing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How counted usage reaches the disk and the cluster. */
class MeterStorageTest {
    private static final long HOUR = 3_600_000;

    @TempDir
    Path state;

    private MeteredNode node;

    @BeforeEach
    void start() throws IOException {
        node = new MeteredNode(state);
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    @Test
    void aBusyNodeWritesOnceAMinuteAndAnIdleOneNever() throws IOException {
        node.run(600_000);
        assertThat(node.writes).isEmpty();

        for (int i = 0; i < 100; i++) {
            node.prepare("a");
            node.run(3000);
            node.release("a");
        }
        node.run(600_000);

        assertThat(node.writes).hasSize(6);
        assertThat(node.stored.values())
                .singleElement()
                .satisfies(usage -> assertThat(usage.countedUntil()).isNull());
    }

    @Test
    void aCordonedNodeWritesAsSoonAsItsLastClaimEnds() throws IOException {
        node.prepare("a");
        node.run(25_000);
        node.cordoned = true;
        node.release("a");
        node.run(1000);

        assertThat(node.stored.values())
                .flatMap(NodeUsage::intervals)
                .extracting(Interval::to)
                .containsExactly(START + 25_000);
    }

    @Test
    void afterAnOutageOfThreeDaysUsageShowsAsMissingUntilAllOfItIsStored() throws IOException {
        node.prepare("a");
        node.run(120_000);
        node.apiDown = true;
        node.run(60_000);
        // The loops are too slow to run for days here, so a pause stands for most of the outage.
        node.crash(72 * HOUR);
        node.apiDown = false;
        for (int minute = 0; minute < 3; minute++) {
            node.run(minute == 0 ? 30_000 : 60_000);
            assertThat(node.stored.values().iterator().next().countedUntil()).isLessThan(START + HOUR);
        }
        node.run(120_000);

        assertThat(node.stored.values())
                .filteredOn(usage -> !usage.open())
                .extracting(usage -> usage.intervals().get(0).total().coreMillis())
                .containsExactly(30 * 24 * HOUR, 30 * 24 * HOUR, 30 * 24 * HOUR);
        assertThat(node.meter.store().saved().orElseThrow().records()).hasSize(1);
    }

    @Test
    void daysFollowTheTimeZoneAndItsDaylightSavingTime() throws IOException {
        node.billing = new Billing("Europe/Berlin", 400, List.of(), List.of());
        node.now = Instant.parse("2026-03-28T22:00:00Z").toEpochMilli();
        node.crash(0);
        node.prepare("a");
        node.crash(26 * HOUR);
        node.intervals();

        assertThat(node.stored.values())
                .extracting(
                        usage -> usage.day().toString(),
                        usage -> (usage.intervals().get(0).to()
                                        - usage.intervals().get(0).from())
                                / HOUR)
                .containsExactly(tuple("2026-03-28", 1L), tuple("2026-03-29", 23L), tuple("2026-03-30", 2L));
    }

    @Test
    void aDayWithManyClaimsIsStoredInSeveralRecords() throws IOException {
        for (int i = 0; i < 1100; i++) {
            node.now += 10;
            node.prepare("a");
            node.now += 10;
            node.meter.count();
        }

        assertThat(node.billedMillis()).isEqualTo(11_000);
        assertThat(node.stored.values())
                .extracting(usage -> usage.intervals().size())
                .containsExactlyInAnyOrder(1000, 100);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "{\"version\": 1",
                "{\"version\": 1, \"totals\": {}}",
                "{\"version\": 2}",
                "{\"version\": 2, \"state\": null}",
                "{\"version\": 3}"
            })
    void aFileThatCannotBeReadIsKeptAndLeavesAGapAndNothingIsCountedTwice(String content) throws IOException {
        node.prepare("a");
        node.run(100_000);
        Files.writeString(state.resolve("meter.json"), content);
        node.crash(60_000);
        node.run(1000);

        assertThat(node.billedMillis()).isEqualTo(70_000 + 1000);
        assertThat(node.gaps())
                .containsExactly(new Gap(Gap.Cause.METER_LOST, "node-1", "", START + 70_000, START + 160_000));
        assertThat(node.meter.read())
                .extracting("since", "coreMillis")
                .containsExactly(tuple(START + 160_000, 30_000L));
        assertThat(state).isDirectoryContaining("glob:**/meter.json.[0-9]*");
    }

    @Test
    void aNewMachineOfTheSameNameClosesTheOldOnesRecordAndKeepsItsUsage() throws IOException {
        node.prepare("a");
        node.run(70_000);
        node.ledger.remove("a");
        Files.delete(state.resolve("meter.json"));
        node.crash(HOUR);
        node.prepare("b");
        node.run(5000);

        assertThat(node.billedMillis()).isEqualTo(75_000);
        assertThat(node.stored.values()).extracting(NodeUsage::open).containsExactlyInAnyOrder(false, true);
        assertThat(node.gaps()).isEmpty();
    }

    @Test
    void aNewMachineOfTheSameNameRecordsWhatTheOldOneNeverReportedAsLost() throws IOException {
        node.prepare("a");
        node.run(70_000);
        Gap late = new Gap(Gap.Cause.NOT_REPORTED, "node-1", "", START + 70_000, START + 80 * HOUR);
        node.stored.replaceAll((name, usage) -> usage.with(usage.intervals(), List.of(late)));
        node.ledger.remove("a");
        Files.delete(state.resolve("meter.json"));
        node.crash(100 * HOUR);
        node.run(20_000);

        assertThat(node.gaps()).containsExactly(new Gap(Gap.Cause.METER_LOST, "node-1", "", late.from(), late.to()));
        assertThat(node.stored.values())
                .filteredOn(usage -> !usage.gaps().isEmpty())
                .extracting(usage -> usage.day().toString())
                .containsExactly("2026-01-04");
    }

    @Test
    void aFailedSaveNeitherBlocksAReleaseNorLosesUsage() throws IOException {
        Path obstacle = Files.createDirectories(state.resolve("meter.json.draft/obstacle"));
        node.prepare("a");
        node.now += 2000;
        node.release("a");
        Files.delete(obstacle);
        Files.delete(obstacle.getParent());
        node.run(10_000);
        node.crash(1000);

        assertThat(node.billedMillis()).isEqualTo(2000);
    }

    @Test
    void versionOneTotalsEndWhereTheRecordsBeginAndAreExportedForTheRetention() throws IOException {
        node.prepare("7c1e");
        restartWith("meter-v1.json", HOUR + 30_000);
        node.run(5000);

        assertThat(node.billedMillis()).isEqualTo(5000);
        assertThat(node.gaps())
                .containsExactly(new Gap(Gap.Cause.BEFORE_RECORDS, "node-1", "", START, START + HOUR + 30_000));
        assertThat(node.meter.read())
                .extracting(Series::recorded, Series::coreMillis)
                .containsExactly(tuple(false, 30 * (HOUR + 30_000)), tuple(true, 30 * 5000L));

        node.release("7c1e");
        node.crash(399 * 24 * HOUR);
        assertThat(node.meter.read()).extracting(Series::recorded).containsExactly(false);
        node.crash(2 * 24 * HOUR);
        assertThat(node.meter.read()).isEmpty();
    }

    @Test
    void versionTwoIsRead() throws IOException {
        node.prepare("7c1e");
        node.pods.put("ml/7c1e", new NodeView.Consumers(Map.of("team", "vision"), START, null));
        restartWith("meter-v2.json", HOUR + 2000);

        assertThat(node.intervals())
                .extracting(part -> part.key().labels(), Interval::from, Interval::to)
                .containsExactly(tuple(Map.of("team", "vision"), START, START + HOUR + 2000));
        assertThat(node.meter.read()).extracting(Series::coreMillis).containsExactly(30 * (HOUR + 2000));
    }

    private void restartWith(String sample, long later) throws IOException {
        Files.copy(
                Path.of("src/test/resources", sample),
                state.resolve("meter.json"),
                StandardCopyOption.REPLACE_EXISTING);
        node.crash(later);
    }
}
