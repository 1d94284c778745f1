package io.ascenddra.cli.usage;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.PriceHistory;
import io.ascenddra.api.billing.UsageKey;
import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.output.Csv;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each interval is a share of 50 cores and 8Gi. Hours count from the first of March. */
class BillTest {
    private static final LocalDate FIRST = LocalDate.parse("2026-03-01");
    private static final long MARCH = Instant.parse("2026-03-01T00:00:00Z").toEpochMilli();
    private static final String PRICES = """
            prices:
              - {deviceClass: ascend-share, policy: elastic, from: 2026-03-01, until: 2026-03-02, perChipHour: 2, perGibHour: 0.1}
              - {deviceClass: ascend-share, policy: elastic, from: 2026-03-03, until: 2026-03-04, perChipHour: 4}
            """;
    private static final UsageKey ML = key("ml", Map.of(), false);

    private final BilledCluster cluster = new BilledCluster();

    @BeforeEach
    void setPrices() {
        cluster.settings(PRICES);
    }

    @Test
    void eachPriceChargesOnlyItsDaysAndTheRestFailsTheBill() {
        IntStream.range(-1, 5).forEach(day -> cluster.put(merged(usage(day, interval(ML, 24 * day, 24 * day + 24)))));

        // Two days at 1.80 an hour, two at 2.00, and one without a price.
        assertThat(cluster.rows("--since=2026-03-01", 3)).containsExactly("\"ml\",60,960,182.4,12,192");
        assertThat(cluster.npu("usage --since=2026-03-01").err())
                .contains(
                        "ascend-share elastic on 910B4 has no price from 2026-03-05T00:00:00Z to 2026-03-06T00:00:00Z");
    }

    @Test
    void withNoPricesAtAllABillHasEmptyCostsAndSucceeds() {
        cluster.settings("");
        cluster.put(usage(0, interval(ML, 0, 2)));

        assertThat(cluster.rows("--since=2026-03-01", 0)).containsExactly("\"ml\",1,16,,1,16");
        assertThat(cluster.rows("", 0)).isEmpty();
    }

    @Test
    void consecutiveBillsAddUpToTheSecond() {
        cluster.put(usage(0, interval(ML, 12, 24)));
        cluster.put(usage(1, interval(ML, 24, 36)));

        assertThat(cluster.rows("--since=2026-03-01 --until=2026-03-01T21:00:36+08:00", 0))
                .containsExactly("\"ml\",0.505,8.08,1.818,0,0");
        assertThat(cluster.rows("--since=2026-03-01T13:00:36Z --until=2026-03-01", 0))
                .containsExactly("\"ml\",5.495,87.92,19.782,0,0");
        assertThat(cluster.rows("--since=2026-03-02", 0)).containsExactly("\"ml\",6,96,21.6,0,0");
    }

    @Test
    void aRecordThatIsMergedButNotYetDeletedCountsOnce() {
        NodeUsage usage = usage(0, interval(ML, 0, 2));
        cluster.put(usage);
        cluster.put(merged(usage));

        assertThat(cluster.rows("--since=2026-03-01", 0)).containsExactly("\"ml\",1,16,3.6,0,0");
    }

    @Test
    void aTimeWithinAMergedDayIsRefusedAndATimeAgoIsRoundedToTheDay() {
        cluster.put(merged(usage(0, interval(ML, 0, 24))));
        long ago = (System.currentTimeMillis() - hour(12)) / 1000;

        assertThat(cluster.npu("usage --since=2026-03-01T12:00:00Z").err())
                .contains("only the day's totals are kept for 2026-03-01");
        FakeCluster.Result rounded = cluster.npu("usage -o csv --since=" + ago / 3600 + "h");
        assertThat(rounded.out()).contains("\"ml\",12,192,43.2,0,0");
        assertThat(rounded.err()).contains("the bill is from 2026-03-01T00:00:00Z");
    }

    @Test
    void aNewTimeZoneMovesNoUsageOfAPastDay() {
        cluster.put(usage(0, interval(ML, 0, 24)));
        cluster.put(usage(1, interval(ML, 24, 26)));
        cluster.settings(PRICES + "billing: {timeZone: Asia/Shanghai}");

        assertThat(cluster.rows("--since=2026-03-01 --until=2026-03-01", 0)).containsExactly("\"ml\",12,192,43.2,0,0");
        assertThat(cluster.npu("usage --since=2026-03-01 -o json").out())
                .contains("\"from\" : \"2026-02-28T16:00:00Z\"");
    }

    @Test
    void newPricesChangeAPastBillOnlyThroughRepriceOrASettingsFile(@TempDir Path folder) throws IOException {
        String dear = "prices: [{deviceClass: ascend-share, policy: elastic, from: 2026-01-01, perChipHour: 100}]";
        cluster.put(PriceHistory.NONE.withSettings(Fixtures.settings(PRICES).prices(), hour(-1)));
        cluster.put(usage(0, interval(ML, 0, 2)));
        cluster.put(usage(1, interval(ML, 24, 26)));
        cluster.settings(dear);
        Path file = Files.writeString(folder.resolve("dear.yaml"), dear);
        assertThat(cluster.rows("--since=2026-03-01", 0)).containsExactly("\"ml\",2,32,7.2,0,0");
        assertThat(cluster.rows("--since=2026-03-01 --settings=" + file, 0)).containsExactly("\"ml\",2,32,200,0,0");

        assertThat(cluster.npu("reprice --since=2026-03-02").exitCode()).isZero();
        cluster.settings(PRICES);
        assertThat(cluster.rows("--since=2026-03-01", 0)).containsExactly("\"ml\",2,32,103.6,0,0");
    }

    @Test
    void timeOnABrokenChipIsShownApartAndCostsNothing() {
        cluster.put(usage(0, interval(ML, 0, 2), interval(key("ml", Map.of(), true), 2, 6)));

        assertThat(cluster.npu("usage --since=2026-03-01").out())
                .contains("ON BROKEN CHIPS")
                .containsPattern("ml +1.00 +16.00 +3.60 +2.00 chip-hours, 32.00 GiB-hours");
        assertThat(cluster.rows("--since=2026-03-01", 0)).containsExactly("\"ml\",1,16,3.6,0,0");
        assertThat(cluster.npu("usage --since=2026-03-01 -o csv").err()).contains("ml had 2.00 chip-hours");
    }

    @Test
    void rowsAreGroupedByLabelsWhoseValuesStayText() {
        cluster.put(usage(
                0,
                interval(key("a", Map.of("team", "007"), false), 0, 2),
                interval(key("b", Map.of("team", "007"), false), 0, 2),
                interval(key("b", Map.of(), false), 0, 2)));

        assertThat(cluster.rows("--since=2026-03-01 --by=team", 0))
                .containsExactly("\"\",1,16,3.6,0,0", "\"'007\",2,32,7.2,0,0");
        assertThat(cluster.rows("--since=2026-03-01 --by=namespace,team --detail -n a", 0))
                .containsExactly("\"a\",\"'007\",\"ascend-share\",\"910B4\",\"elastic\",1,16,3.6,0,0");
        assertThat(cluster.npu("usage --since=2026-03-01 --by=tam").err()).contains("choose from namespace, team");
    }

    @Test
    void aGapFailsEveryBillThatItTouchesAndNoOther() {
        Gap gap = new Gap(Gap.Cause.END_UNKNOWN, "node-1", "ml", hour(30), hour(241));
        cluster.put(usage(10).with(List.of(), List.of(gap)));

        assertThat(cluster.rows("--since=2026-03-01 --until=2026-03-01", 0)).isEmpty();
        assertThat(cluster.rows("--since=2026-03-01 -n other", 0)).isEmpty();
        FakeCluster.Result result = cluster.npu("usage --since=2026-03-01 --until=2026-03-02");
        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(result.err())
                .contains("usage on node-1 is missing from 2026-03-02T06:00:00Z to 2026-03-03T00:00:00Z");
    }

    @ParameterizedTest
    @CsvSource({"node-1, 3", "deleted, 0"})
    void aNodeThatStoppedReportingIsAGapUntilItIsDeleted(String node, int exitCode) {
        cluster.put(new NodeUsage("late", FIRST, 400, node, true, hour(2), List.of(interval(ML, 0, 2)), List.of()));

        assertThat(cluster.rows("--since=2026-03-01 --until=2026-03-01T02:00:00Z", 0))
                .hasSize(1);
        assertThat(cluster.rows("--since=2026-03-20", exitCode)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "=1+1, true",
        "@x, true",
        "007, true",
        "1e5, true",
        "2026-03, true",
        "mar-1, true",
        "true, true",
        "ml, false",
        "910B4, false",
        "marketing, false",
        "team-7, false"
    })
    void namesThatASpreadsheetWouldChangeAreMarkedAsText(String name, boolean marked) {
        assertThat(Csv.asText(name)).isEqualTo(marked ? "'" + name : name);
    }

    @ParameterizedTest
    @CsvSource({
        "30, write it like 30d",
        "-1d, write it like",
        "2026-13-01, write it like",
        "9027-01-01, not before",
        "99999w, ten years"
    })
    void anInvalidTimeIsRefused(String since, String reason) {
        assertThat(cluster.npu("usage --since=" + since).err()).contains(reason);
    }

    @ParameterizedTest
    @CsvSource({"3600, false, 3", "3600, true, 0", "5, false, 0"})
    void aNodeThatRunsAClaimMustHaveAnOpenRecord(int claimAge, boolean hasRecord, int exitCode) {
        Instant now = Instant.now();
        cluster.rest
                .report("node-1", "25.5.0", "{claim: ml/c, claimUid: c, device: card-0}")
                .put(
                        "resourceclaims",
                        "c",
                        "{name: c, uid: c, creationTimestamp: '%s'}".formatted(now.minusSeconds(claimAge)),
                        "status: {reservedFor: [{resource: pods, name: p, uid: p}]}");
        if (hasRecord) {
            LocalDate today = LocalDate.ofInstant(now, ZoneOffset.UTC);
            cluster.put(new NodeUsage("open", today, 400, "node-1", true, now.toEpochMilli(), List.of(), List.of()));
        }

        assertThat(cluster.rows("--since=2026-03-01 --until=2026-03-02", exitCode))
                .isEmpty();
    }

    @Test
    void unpricedUseFailsAPastBillEvenAfterThePricesHaveBeenRemoved() {
        cluster.put(PriceHistory.NONE
                .withSettings(Fixtures.settings(PRICES).prices(), 0)
                .withSettings(List.of(), hour(240)));
        cluster.settings("");
        cluster.put(usage(3, interval(ML, 72, 73)));
        cluster.put(usage(4, interval(ML, 96, 97)));

        assertThat(cluster.rows("--since=2026-03-01", 3)).containsExactly("\"ml\",1,16,2,0.5,8");
    }

    private static UsageKey key(String namespace, Map<String, String> labels, boolean broken) {
        return new UsageKey(namespace, "ascend-share", "910B4", "elastic", labels, broken);
    }

    private static long hour(int hour) {
        return MARCH + hour * 3_600_000L;
    }

    private static Interval interval(UsageKey key, int from, int to) {
        return new Interval(key, 50, 8192, hour(from), hour(to));
    }

    private static NodeUsage usage(int day, Interval... intervals) {
        LocalDate date = FIRST.plusDays(day);
        return new NodeUsage(date + "-node-a", date, 400, "node-1", false, null, List.of(intervals), List.of());
    }

    private static DailyUsage merged(NodeUsage usage) {
        return DailyUsage.empty(usage.day() + "-daily-0", usage.day()).plus(List.of(usage), PriceHistory.NONE);
    }
}
