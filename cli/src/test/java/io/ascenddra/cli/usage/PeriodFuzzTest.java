package io.ascenddra.cli.usage;

import static io.ascenddra.api.Fuzz.resultOrRefusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fuzz;
import io.ascenddra.api.settings.Billing;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PeriodFuzzTest {
    private static final Instant NOW = Instant.parse("2026-03-11T00:00:00Z");
    private static final Billing BILLING = new Billing("Asia/Kathmandu", 400, List.of(), List.of());

    @Provide
    Arbitrary<String> times() {
        return Fuzz.mutatedText(
                "30d",
                "0s",
                "999999w",
                "2026-03-01",
                "2026-03-02T08:00:00+08:00",
                "+999999999-12-31",
                "-999999999-01-01");
    }

    @Property(seed = "1", tries = 5000)
    void aPeriodIsRefusedOrIsInThePastAndRoundTrips(@ForAll("times") String since, @ForAll("times") String until) {
        resultOrRefusal(() -> Period.parse(since, until, NOW, BILLING)).ifPresent(period -> {
            Instant from = period.from().time();
            Instant to = period.to().time();
            assertThat(to).isAfter(from).isBeforeOrEqualTo(NOW);
            assertThat(Duration.between(from, to)).isLessThanOrEqualTo(Duration.ofDays(3660));
            assertThat(Period.parse(from.toString(), to.toString(), NOW, BILLING))
                    .extracting(
                            again -> again.from().time(), again -> again.to().time())
                    .containsExactly(from, to);
        });
    }
}
