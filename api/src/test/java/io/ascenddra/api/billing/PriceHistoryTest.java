package io.ascenddra.api.billing;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.settings.Price;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PriceHistoryTest {
    private static final LocalDate DAY = LocalDate.parse("2026-03-01");
    private static final UsageKey CARD = new UsageKey("ml", "ascend-npu", "910B4", "", Map.of(), false);

    @Test
    void usageKeepsThePriceOfItsTimeThroughAChangeAndARollback() {
        PriceHistory history = PriceHistory.NONE
                .withSettings(prices(10), 100)
                .withSettings(prices(1), 200)
                .withSettings(prices(10), 300);

        assertThat(rates(history, DAY, 150, 199, 200, 299, 300)).containsExactly("10", "10", "1", "1", "10");
    }

    @Test
    void usageWithoutAPriceTakesTheFirstThatIsSetLater() {
        PriceHistory history = PriceHistory.NONE.withSettings(prices(2), 100).withSettings(List.of(), 200);
        assertThat(rates(history, DAY, 50, 250)).containsExactly("2", "none");

        history = history.withSettings(prices(3), 300).withSettings(prices(4), 400);
        assertThat(rates(history, DAY, 50, 250)).containsExactly("2", "3");
    }

    @Test
    void aRepricingChangesOnlyItsDaysAndOnlyTheirEarlierUsage() {
        PriceHistory history = PriceHistory.NONE
                .withSettings(prices(10), 100)
                .withRepricing(new PriceHistory.Days(DAY, DAY), prices(5), 200)
                .withSettings(prices(10), 300);

        assertThat(history.changes()).hasSize(2);
        assertThat(rates(history, DAY, 50, 150, 250)).containsExactly("5", "5", "10");
        assertThat(rates(history, DAY.plusDays(1), 150)).containsExactly("10");
    }

    @Test
    void anIntervalIsCutAtEachChange() {
        PriceHistory history = PriceHistory.NONE
                .withSettings(prices(1), 100)
                .withSettings(prices(2), 200)
                .withSettings(prices(3), 190)
                .withSettings(prices(4), 300);

        assertThat(history.split(new Interval(CARD, 100, 1, 100, 300)))
                .containsExactly(new Total(CARD, 100, 200, 10_000, 100), new Total(CARD, 200, 300, 10_000, 100));
    }

    private static List<String> rates(PriceHistory history, LocalDate day, long... times) {
        return LongStream.of(times)
                .mapToObj(time -> history.priceOf(CARD.billingKey(), day, time)
                        .map(price -> price.perChipHour().toString())
                        .orElse("none"))
                .toList();
    }

    private static List<Price> prices(int rate) {
        return Fixtures.settings(
                        "prices: [{deviceClass: ascend-npu, from: 2026-01-01, perChipHour: %d}]".formatted(rate))
                .prices();
    }
}
