package io.ascenddra.plugin.metering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.usage.BillingKey;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.UsageRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MeterTest {
    private static final long START = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();

    @TempDir
    Path state;

    private long now = START;
    private Ledger ledger;
    private Meter meter;

    @BeforeEach
    void start() throws IOException {
        ledger = Ledger.lock(state);
        ledger.load();
        meter = Meter.on(ledger, state, () -> Instant.ofEpochMilli(now));
        meter.saveIfDue();
    }

    @AfterEach
    void stop() throws IOException {
        ledger.close();
    }

    @Test
    void aClaimBetweenTwoScrapesIsCounted() throws IOException {
        ledger.put(share("a", now).prepared());
        now += 250;
        ledger.remove("a");
        now += 30_000;

        assertThat(meter.read())
                .containsExactly(new Totals.Series(
                        new BillingKey("ml", "ascend-share", "910B4", "elastic"),
                        START,
                        START + 250,
                        30 * 250,
                        8192 * 250));
    }

    @Test
    void aFailedPrepareIsNotMetered() throws IOException {
        ledger.put(share("a", now));
        now += 9000;
        ledger.remove("a");

        assertThat(meter.read()).isEmpty();
    }

    @Test
    void aClockThatIsSetBackCountsNoTimeTwice() throws IOException {
        ledger.put(share("a", now).prepared());
        for (long offset : List.of(5000L, 1000L, 6000L)) {
            now = START + offset;
            meter.saveIfDue();
        }

        assertThat(reservedMillis()).isEqualTo(6000);
    }

    @Test
    void aRebuiltEntryResumesFromItsSavedTotal() throws IOException {
        ledger.put(share("a", now).prepared());
        now += 1000;
        meter.saveIfDue();
        ledger.put(share("a", null).prepared());
        crash(4000);

        assertThat(reservedMillis()).isEqualTo(5000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "{\"version\": 1", "{\"version\": 1, \"totals\": {}}", "{\"version\": 2}"})
    void totalsThatCannotBeReadAreKeptAndNothingIsCountedTwice(String content) throws IOException {
        ledger.put(share("a", now).prepared());
        Files.writeString(state.resolve("meter.json"), content);
        crash(60_000);
        now += 1000;

        assertThat(meter.read()).extracting("since", "coreMillis").containsExactly(tuple(START + 60_000, 30_000L));
        assertThat(state).isDirectoryContaining("glob:**/meter.json.[0-9]*");
    }

    @Test
    void aFailedSaveNeitherBlocksAReleaseNorLosesUsage() throws IOException {
        Path obstacle = Files.createDirectories(state.resolve("meter.json.draft/obstacle"));
        ledger.put(share("a", now).prepared());
        now += 2000;
        ledger.remove("a");
        Files.delete(obstacle);
        Files.delete(obstacle.getParent());
        meter.saveIfDue();
        crash(1000);

        assertThat(reservedMillis()).isEqualTo(2000);
    }

    @Test
    void versionOneTotalsAreReadAndExpireTwoDaysAfterTheLastClaim() throws IOException {
        Files.copy(
                Path.of("src/test/resources/meter-v1.json"),
                state.resolve("meter.json"),
                StandardCopyOption.REPLACE_EXISTING);
        crash(Duration.ofHours(49).toMillis());
        assertThat(reservedMillis()).isEqualTo(3_600_000);

        now++;
        assertThat(meter.read()).isEmpty();
    }

    @Test
    void randomClaimsAndCrashesLoseNoMillisecondAndCountNoneTwice() throws IOException {
        Random random = new Random(7);
        long expected = 0;
        for (int step = 0; step < 300; step++) {
            String uid = "claim-" + random.nextInt(4);
            int pause = random.nextInt(40_000);
            expected += (long) pause * ledger.entries().size();
            if (random.nextInt(4) == 0) {
                crash(pause);
            } else {
                now += pause;
            }
            if (ledger.find(uid).isPresent()) {
                ledger.remove(uid);
            } else {
                ledger.put(share(uid, now).prepared());
            }
            if (random.nextInt(3) == 0) {
                meter.saveIfDue();
                assertThat(reservedMillis()).isEqualTo(expected);
            }
        }
    }

    private void crash(long downMillis) throws IOException {
        stop();
        now += downMillis;
        start();
    }

    private long reservedMillis() {
        return meter.read().stream()
                .mapToLong(series -> series.coreMillis() / 30)
                .sum();
    }

    private static Entry share(String uid, Long since) {
        ShareSize size = new ShareSize(30, Bytes.parse("8Gi"));
        ReservedResources reserved =
                new ReservedResources("ascend-share", "910B4", "elastic", size.cores(), size.memory(), List.of());
        Entry.Item item = new Entry.Item("npu", "pool", "share-0", null, new Grant.Share(0, size, Policy.ELASTIC, 0));
        return Entry.intent(uid, "ml/" + uid, List.of(item))
                .withUsage(new UsageRecord(since, "p", "p", List.of(reserved)));
    }
}
