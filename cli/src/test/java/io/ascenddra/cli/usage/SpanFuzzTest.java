package io.ascenddra.cli.usage;

import static io.ascenddra.api.Fuzz.resultOrRefusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fuzz;
import java.time.Duration;
import java.time.Instant;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class SpanFuzzTest {
    private static final Instant NOW = Instant.parse("2026-03-11T00:00:00Z");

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
    void aSpanIsRefusedOrIsInThePastAndRoundTrips(@ForAll("times") String since, @ForAll("times") String until) {
        resultOrRefusal(() -> Span.parse(since, until, NOW)).ifPresent(span -> {
            assertThat(span.to()).isAfter(span.from()).isBeforeOrEqualTo(NOW);
            assertThat(Duration.between(span.from(), span.to())).isLessThanOrEqualTo(Duration.ofDays(3660));
            assertThat(Span.parse(span.from().toString(), span.to().toString(), NOW))
                    .isEqualTo(span);
        });
    }
}
