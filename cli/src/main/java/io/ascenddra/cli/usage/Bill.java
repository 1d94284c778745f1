package io.ascenddra.cli.usage;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.ascenddra.api.billing.Total;
import io.ascenddra.api.settings.Price;
import io.ascenddra.api.usage.BillingKey;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reserved capacity and its cost. This record is also the JSON output of {@code usage}. */
record Bill(Instant from, Instant to, List<Row> rows, List<String> warnings) {
    /**
     * The usage of one group.
     *
     * @param cost null if none of the usage has a price
     * @param unpriced the usage that has no price and is not in the cost
     * @param broken the time on broken chips, which is free and not in {@code reserved}
     */
    record Row(
            @JsonUnwrapped BillingKey billingKey,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> labels,
            Hours reserved,
            @Nullable BigDecimal cost,
            Hours unpriced,
            Hours broken) {
        List<String> names(Grouping grouping) {
            return grouping.names(billingKey, key -> labels.getOrDefault(key, ""));
        }

        Row plus(Row other) {
            BigDecimal sum = Stream.concat(Stream.ofNullable(cost), Stream.ofNullable(other.cost))
                    .reduce(BigDecimal::add)
                    .orElse(null);
            return new Row(
                    billingKey,
                    labels,
                    reserved.plus(other.reserved),
                    sum,
                    unpriced.plus(other.unpriced),
                    broken.plus(other.broken));
        }

        Row rounded() {
            return new Row(
                    billingKey,
                    labels,
                    reserved.rounded(),
                    cost == null ? null : round(cost),
                    unpriced.rounded(),
                    broken.rounded());
        }
    }

    record Hours(BigDecimal chipHours, BigDecimal gibHours) {
        static final Hours NONE = new Hours(BigDecimal.ZERO, BigDecimal.ZERO);
        private static final long HOUR_MILLIS = 3_600_000;

        static Hours of(Total total) {
            return new Hours(
                    BigDecimal.valueOf(total.coreMillis())
                            .divide(BigDecimal.valueOf(100 * HOUR_MILLIS), MathContext.DECIMAL128),
                    BigDecimal.valueOf(total.mibMillis())
                            .divide(BigDecimal.valueOf(1024 * HOUR_MILLIS), MathContext.DECIMAL128));
        }

        Hours plus(Hours other) {
            return new Hours(chipHours.add(other.chipHours), gibHours.add(other.gibHours));
        }

        BigDecimal at(Price price) {
            return chipHours
                    .multiply(requireNonNullElse(price.perChipHour(), BigDecimal.ZERO))
                    .add(gibHours.multiply(requireNonNullElse(price.perGibHour(), BigDecimal.ZERO)));
        }

        Hours rounded() {
            return new Hours(round(chipHours), round(gibHours));
        }

        boolean any() {
            return chipHours.signum() > 0 || gibHours.signum() > 0;
        }
    }

    static Instant time(long millis) {
        return Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS);
    }

    private static BigDecimal round(BigDecimal amount) {
        return amount.setScale(6, RoundingMode.HALF_EVEN).stripTrailingZeros();
    }
}
