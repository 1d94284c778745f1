package io.ascenddra.cli.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.settings.Price;
import io.ascenddra.api.usage.Metering;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BillTest {
    private static final Instant MARCH = Instant.parse("2026-03-01T00:00:00Z");
    private static final Instant NOW = MARCH.plus(Duration.ofDays(10));
    private static final List<Price> PRICES = Fixtures.settings("""
            prices:
              - {deviceClass: ascend-share, policy: elastic, from: 2026-03-01, until: 2026-03-02, perChipHour: 2, perGibHour: 0.1}
              - {deviceClass: ascend-share, policy: elastic, from: 2026-03-03, until: 2026-03-04, perChipHour: 4}
            """).prices();

    /** Hourly samples of shares of 50 cores and 8Gi, by series. */
    private final Map<Map<String, String>, TreeMap<Instant, Double>> seconds = new HashMap<>();

    @Test
    void eachPriceChargesOnlyItsDaysAndTheRestIsReported() throws IOException {
        reserve("ml", "elastic", -24, -24, 5 * 24);

        Bill bill = bill("2026-03-01", "0s");

        // Two days at 1.80 an hour, two at 2.00, and one without a price.
        assertThat(csv(bill)).containsExactly("\"ml\",60,960,182.4,12,192");
        assertThat(bill.warnings())
                .singleElement()
                .asString()
                .contains("ascend-share elastic on 910B4 has no price from 2026-03-05");
    }

    @Test
    void usageWithoutAPriceHasAnEmptyCost() throws IOException {
        reserve("ml", "fixed-share", 0, 1, 2);

        assertThat(csv(bill("2026-03-01", "0s"))).containsExactly("\"ml\",1,16,,1,16");
    }

    @Test
    void aSeriesThatWasScrapedOnlyAfterItsClaimEndedCountsInFull() throws IOException {
        reserve("ml", "elastic", 5, 6, 6);

        assertThat(csv(bill("2026-03-01", "0s"))).containsExactly("\"ml\",0.5,8,1.8,0,0");
    }

    @Test
    void consecutiveBillsAddUp() throws IOException {
        reserve("ml", "elastic", 12, 13, 36);

        assertThat(csv(bill("2026-03-01", "2026-03-01"))).containsExactly("\"ml\",6,96,21.6,0,0");
        assertThat(csv(bill("2026-03-02", "2026-03-02"))).containsExactly("\"ml\",6,96,21.6,0,0");
    }

    @Test
    void useFromBeforePrometheusHistoryIsNotChargedToThisBill() throws IOException {
        reserve("ml", "elastic", -2400, 10, 20);

        Bill bill = bill("2026-03-01", "0s");

        assertThat(csv(bill)).containsExactly("\"ml\",5,80,18,0,0");
        assertThat(bill.warnings()).singleElement().asString().contains("history starts after");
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
        assertThat(BillText.asText(name)).isEqualTo(marked ? "'" + name : name);
    }

    @ParameterizedTest
    @CsvSource({
        "30, write it like 30d",
        "-1d, write it like",
        "2026-13-01, write it like",
        "2027-01-01, not before",
        "99999w, ten years"
    })
    void anInvalidTimeIsRefused(String since, String reason) {
        assertThatThrownBy(() -> Span.parse(since, "0s", NOW)).hasMessageContaining(reason);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"<html>", "{\"status\":\"error\"}", "{\"status\":\"success\",\"warnings\":[\"a store is down\"]}"
            })
    void aFailedOrPartialQueryIsNotReportedAsZeroUsage(String body) {
        assertThatThrownBy(() -> History.read(new PrometheusApi(path -> body), List.of(new Span(MARCH, NOW))))
                .hasMessageContaining("check --prometheus");
    }

    /** The times are hours from the first of March. */
    private void reserve(String namespace, String policy, int began, int firstScrape, int ended) {
        TreeMap<Instant, Double> samples = new TreeMap<>();
        IntStream.rangeClosed(firstScrape, ended + 48)
                .forEach(
                        hour -> samples.put(MARCH.plusSeconds(3600L * hour), 3600.0 * (Math.min(hour, ended) - began)));
        String since = Long.toString(MARCH.getEpochSecond() + 3600L * began);
        seconds.put(
                Map.of(
                        "namespace",
                        namespace,
                        "class",
                        "ascend-share",
                        "model",
                        "910B4",
                        "policy",
                        policy,
                        "since",
                        since),
                samples);
    }

    private Bill bill(String since, String until) {
        Prometheus prometheus = (which, counter, span) -> {
            Map<Map<String, String>, Double> found = new HashMap<>();
            seconds.forEach((series, samples) -> samples.subMap(span.from(), false, span.to(), true).values().stream()
                    .reduce(which == Prometheus.Extreme.MAX ? Math::max : Math::min)
                    .ifPresent(value -> found.put(series, value * (counter.equals(Metering.CORE_SECONDS) ? 50 : 8))));
            return found;
        };
        Span span = Span.parse(since, until, NOW);
        return Bill.of(span, History.read(prometheus, span.cutAt(PRICES)), PRICES, false);
    }

    private static List<String> csv(Bill bill) throws IOException {
        StringBuilder out = new StringBuilder();
        BillText.csv(bill, false, out);
        return out.toString().lines().skip(1).toList();
    }
}
