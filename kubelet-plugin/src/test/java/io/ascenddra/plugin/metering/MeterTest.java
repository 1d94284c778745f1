package io.ascenddra.plugin.metering;

import static io.ascenddra.plugin.metering.MeteredNode.START;
import static io.ascenddra.plugin.metering.MeteredNode.share;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.UsageKey;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Billing;
import io.ascenddra.api.usage.BillingKey;
import io.ascenddra.plugin.ledger.Entry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which time is billed. */
class MeterTest {
    private static final long HOUR = 3_600_000;

    private MeteredNode node;

    @BeforeEach
    void start(@TempDir Path state) throws IOException {
        node = new MeteredNode(state);
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    @Test
    void aClaimBetweenTwoCountsIsInTheRecordsAndTheCounters() throws IOException {
        node.prepare("a");
        node.now += 250;
        node.release("a");
        node.run(30_000);

        assertThat(node.intervals())
                .containsExactly(new Interval(
                        new UsageKey("ml", "ascend-share", "910B4", "elastic", Map.of(), false),
                        30,
                        8192,
                        START,
                        START + 250));
        assertThat(node.meter.read())
                .containsExactly(new Series(
                        new BillingKey("ml", "ascend-share", "910B4", "elastic"),
                        true,
                        START,
                        START + 250,
                        30 * 250,
                        8192 * 250));
    }

    @Test
    void aBorrowerIsBilledAsSpareUntilItsLoanEnds() throws IOException {
        node.borrow("a");
        node.run(4000);
        node.now += 250;
        Entry ended = node.endLoan("a");
        node.ledger.announceRelease(ended);
        node.run(20_000);
        node.ledger.put(ended.prepared());
        node.crash(60_000);
        node.run(20_000);
        node.release("a");

        assertThat(node.intervals())
                .containsExactly(new Interval(
                        new UsageKey("ml", "any", "910B4", "spare", Map.of(), false), 0, 8192, START, START + 4250));
        assertThat(node.gaps()).isEmpty();
    }

    @Test
    void aLoanThatEndedJustBeforeACrashIsBilledOnlyUntilTheRestart() throws IOException {
        node.borrow("a");
        node.run(4000);
        node.endLoan("a");
        node.crash(1000);
        node.run(60_000);

        assertThat(node.billedMillis()).isEqualTo(5000);
    }

    @Test
    void aFailedPrepareIsNotMetered() throws IOException {
        node.ledger.put(share("a", node.now));
        node.run(9000);
        node.release("a");

        assertThat(node.intervals()).isEmpty();
        assertThat(node.meter.read()).isEmpty();
    }

    @Test
    void aClockThatIsSetBackCountsNoTimeTwice() throws IOException {
        node.prepare("a");
        for (long offset : List.of(5000L, 1000L, 6000L)) {
            node.now = START + offset;
            node.meter.count();
        }

        assertThat(node.billedMillis()).isEqualTo(6000);
    }

    @Test
    void aClaimWhoseEntryIsLostForDaysShowsAsNotCountedAndThenLosesNoTime() throws IOException {
        node.prepare("a");
        node.run(20_000);
        node.loseEntry("a");
        node.run(72 * HOUR, HOUR);
        assertThat(node.stored.values()).extracting(NodeUsage::countedUntil).containsOnly(START + 20_000);

        node.ledger.put(share("a", null).prepared());
        node.run(1000);

        assertThat(node.billedMillis()).isEqualTo(72 * HOUR + 21_000);
        assertThat(node.gaps()).isEmpty();
    }

    @Test
    void aClaimThatEndsWhileItsEntryIsLostLeavesAGap() throws IOException {
        node.prepare("a");
        node.run(20_000);
        node.loseEntry("a");
        node.run(100_000);
        node.release("a");

        assertThat(node.gaps())
                .containsExactly(new Gap(Gap.Cause.END_UNKNOWN, "node-1", "", START + 20_000, START + 120_000));
    }

    @Test
    void billingEndsAtTheFirstAttemptToFreeADeviceAndResumesWithAPrepare() throws IOException {
        node.prepare("a");
        node.run(3000);
        Entry entry = node.ledger.find("a").orElseThrow();
        node.ledger.announceRelease(entry);
        node.run(100_000);
        node.crash(HOUR);
        node.ledger.announceRelease(entry);
        assertThat(node.billedMillis()).isEqualTo(3000);

        node.ledger.put(entry.prepared());
        node.run(2000);
        assertThat(node.billedMillis()).isEqualTo(5000);
    }

    @Test
    void timeOnABrokenOrMissingChipIsKeptApart() throws IOException {
        List<Chip> healthy = node.chips;
        node.prepare("a");
        node.run(2000);
        for (List<Chip> chips : List.of(
                List.of(healthy.get(0).withFault("hot")),
                List.of(healthy.get(0).withFault("ECC", "2026-01-01T00:00:04Z")),
                List.<Chip>of(),
                healthy)) {
            node.chips = chips;
            node.meter.count();
            node.run(2000);
        }

        assertThat(node.intervals())
                .extracting(part -> part.key().broken(), part -> part.from() - START, part -> part.to() - START)
                .containsExactly(tuple(false, 0L, 4000L), tuple(true, 4000L, 8000L), tuple(false, 8000L, 10_000L));
        assertThat(node.meter.read()).extracting(Series::coreMillis).containsExactly(30 * 6000L);
    }

    @Test
    void whileThePluginIsUninstalledEachPodIsBilledUntilItEnds() throws IOException {
        node.prepare("ends");
        node.prepare("runs");
        node.run(10_000);
        node.endPod("ends", START + HOUR);
        node.pluginPod = "plugin-b";
        node.crash(50 * HOUR - 10_000);
        node.run(20_000);

        assertThat(node.billedMillis()).isEqualTo(HOUR + 50 * HOUR + 20_000);
        assertThat(node.gaps()).isEmpty();
    }

    @Test
    void aPauseIsCountedOnlyOnceTheApiServerTellsWhatHappenedInIt() throws IOException {
        node.prepare("a");
        node.run(10_000);
        node.endPod("a", START + 60_000);
        node.apiDown = true;
        node.crash(HOUR);
        node.run(60_000);
        node.apiDown = false;
        node.run(10_000);

        assertThat(node.billedMillis()).isEqualTo(60_000);
        assertThat(node.gaps()).isEmpty();
    }

    @Test
    void aPodThatVanishedDuringAPauseLeavesAGapAndIsNotBilledForIt() throws IOException {
        node.prepare("a");
        node.run(10_000);
        node.pods.clear();
        node.crash(HOUR);
        node.release("a");

        assertThat(node.billedMillis()).isEqualTo(10_000);
        assertThat(node.gaps())
                .containsExactly(new Gap(Gap.Cause.END_UNKNOWN, "node-1", "ml", START + 10_000, START + 10_000 + HOUR));
    }

    @Test
    void aForceDeletedPodThatKeepsRunningIsBilledUntilItsRelease() throws IOException {
        node.prepare("a");
        node.run(10_000);
        node.pods.clear();
        node.run(300_000);

        assertThat(node.billedMillis()).isEqualTo(310_000);
    }

    @Test
    void aSecondPodOfAClaimThatWasNotPreparedAgainIsBilledFromItsStart() throws IOException {
        node.prepare("a");
        node.endPod("a", START + 1000);
        node.crash(60_000);
        node.run(5000);
        node.pods.put("ml/a", new NodeView.Consumers(Map.of(), node.now, null));
        node.run(100_000);

        assertThat(node.billedMillis()).isEqualTo(1000 + 100_000);
    }

    @ParameterizedTest
    @CsvSource({"plugin-a, 0, 0", "plugin-a, 30, 1", "plugin-b, 0, 1"})
    void theTimeWithoutPowerIsNotBilledEvenIfThePodsStatusIsStale(String pluginPod, int failedStarts, int gaps)
            throws IOException {
        node.prepare("a");
        node.run(20_000);
        node.bootedAt = node.now + HOUR;
        node.pluginPod = pluginPod;
        node.pluginRestarts += failedStarts;
        node.crash(HOUR + 40_000);

        assertThat(node.billedMillis()).isEqualTo(20_000 + 40_000);
        assertThat(node.gaps()).hasSize(gaps);
    }

    @Test
    void aNodeThatWasNotReadyForAMomentWhileItsPodRanIsBilled() throws IOException {
        node.prepare("a");
        node.run(10_000);
        node.readySince = node.now + HOUR / 2;
        node.crash(HOUR);

        assertThat(node.billedMillis()).isEqualTo(10_000 + HOUR);
    }

    @Test
    void billingStopsAtTheLastHeartbeatOfADeadKubeletAndResumesWhenItIsBack() throws IOException {
        node.prepare("a");
        node.run(70_000);
        node.downSince = START + 20_000;
        node.run(200_000);
        assertThat(node.billedMillis()).isEqualTo(20_000);

        node.downSince = null;
        node.run(30_000);
        assertThat(node.billedMillis()).isBetween(45_000L, 50_000L);
    }

    @Test
    void aShortClaimHasItsLabels() throws IOException {
        node.billing = new Billing("UTC", 400, List.of("team"), List.of());
        node.crash(0);
        node.prepare("a");
        node.pods.put("ml/a", new NodeView.Consumers(Map.of("team", "vision"), node.now, null));
        node.now += 300;
        node.release("a");

        assertThat(node.intervals()).extracting(part -> part.key().labels()).containsExactly(Map.of("team", "vision"));
    }

    @Test
    void aClaimThatIsPreparedJustBeforeThePluginStopsHasItsLabels() throws IOException {
        node.billing = new Billing("UTC", 400, List.of("team"), List.of());
        node.crash(0);
        node.prepare("a");
        node.pods.put("ml/a", new NodeView.Consumers(Map.of("team", "vision"), node.now, null));
        node.now += 300;

        assertThat(node.intervals()).extracting(part -> part.key().labels()).containsExactly(Map.of("team", "vision"));
    }

    @Test
    void aPauseIsBilledWithTheLabelsThatCouldNotBeReadBeforeIt() throws IOException {
        node.billing = new Billing("UTC", 400, List.of("team"), List.of());
        node.crash(0);
        node.apiDown = true;
        node.prepare("a");
        node.pods.put("ml/a", new NodeView.Consumers(Map.of("team", "vision"), node.now, null));
        node.meter.countAndSave();
        node.apiDown = false;
        node.crash(HOUR);

        assertThat(node.intervals()).extracting(part -> part.key().labels()).containsExactly(Map.of("team", "vision"));
        assertThat(node.billedMillis()).isEqualTo(HOUR);
    }

    @Test
    void randomClaimsCrashesAndOutagesLoseNoMillisecondAndCountNoneTwice() throws IOException {
        Random random = new Random(7);
        node.now += 23 * HOUR;
        long expected = 0;
        for (int step = 0; step < 300; step++) {
            String uid = "claim-" + random.nextInt(4);
            int pause = random.nextInt(40_000);
            expected += (long) pause * node.ledger.entries().size();
            node.apiDown = false;
            if (random.nextInt(4) == 0) {
                node.crash(pause);
            } else {
                node.apiDown = random.nextInt(3) == 0;
                node.run(pause, 4000);
            }
            if (node.ledger.find(uid).isPresent()) {
                node.release(uid);
            } else {
                node.prepare(uid);
            }
        }
        node.apiDown = false;

        assertThat(node.billedMillis()).isEqualTo(expected);
        assertThat(node.meter.read()).extracting(Series::coreMillis).containsExactly(30 * expected);
        assertThat(node.gaps()).isEmpty();
    }
}
