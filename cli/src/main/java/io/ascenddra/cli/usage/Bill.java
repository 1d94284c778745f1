package io.ascenddra.cli.usage;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.ascenddra.api.settings.Price;
import io.ascenddra.api.usage.BillingKey;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reserved capacity and its cost. This record is also the JSON output of {@code usage}. */
record Bill(Instant from, Instant to, List<Row> rows, List<String> warnings) {
    private static final Comparator<BillingKey> ORDER = comparing(BillingKey::namespace)
            .thenComparing(BillingKey::deviceClass)
            .thenComparing(BillingKey::model)
            .thenComparing(BillingKey::policy);

    /**
     * The usage of one namespace, or with {@code --detail} of one billing key.
     *
     * @param cost null if none of the usage has a price
     * @param unpriced the usage that has no price and is not in the cost
     */
    record Row(
            @JsonUnwrapped BillingKey billingKey,
            Hours reserved,
            @Nullable BigDecimal cost,
            Hours unpriced) {
        Row plus(Row other) {
            BigDecimal sum = Stream.concat(Stream.ofNullable(cost), Stream.ofNullable(other.cost))
                    .reduce(BigDecimal::add)
                    .orElse(null);
            return new Row(billingKey, reserved.plus(other.reserved), sum, unpriced.plus(other.unpriced));
        }

        Row rounded() {
            return new Row(billingKey, reserved.rounded(), cost == null ? null : round(cost), unpriced.rounded());
        }
    }

    record Hours(BigDecimal chipHours, BigDecimal gibHours) {
        static final Hours NONE = new Hours(BigDecimal.ZERO, BigDecimal.ZERO);

        static Hours of(History.Reserved reserved) {
            return new Hours(
                    BigDecimal.valueOf(reserved.coreSeconds())
                            .divide(BigDecimal.valueOf(100 * 3600), MathContext.DECIMAL64),
                    BigDecimal.valueOf(reserved.gibSeconds()).divide(BigDecimal.valueOf(3600), MathContext.DECIMAL64));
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
    }

    static Bill of(Span span, History history, List<Price> prices, boolean detail) {
        Map<BillingKey, Row> rows = new TreeMap<>(ORDER);
        Set<String> warnings = new TreeSet<>();
        for (History.Reserved reserved : history.reserved()) {
            BillingKey billingKey = reserved.billingKey();
            BillingKey key = detail ? billingKey : new BillingKey(billingKey.namespace(), "", "", "");
            Hours hours = Hours.of(reserved);
            Optional<Price> price = Price.of(billingKey, reserved.span().from(), prices);
            rows.merge(
                    key,
                    new Row(key, hours, price.map(hours::at).orElse(null), price.isEmpty() ? hours : Hours.NONE),
                    Row::plus);
            if (price.isEmpty()) {
                warnings.add("%s on %s has no price from %s to %s; add one to settings.prices"
                        .formatted(
                                (billingKey.deviceClass() + " " + billingKey.policy()).strip(),
                                billingKey.model(),
                                reserved.span().from(),
                                reserved.span().to()));
            }
        }
        if (history.incomplete()) {
            warnings.add("Prometheus' history starts after %s, and earlier usage is left out; check its retention"
                    .formatted(span.from()));
        }
        if (rows.isEmpty()) {
            warnings.add(
                    "Prometheus has no usage for this period; if there was some, check that it scrapes the plugin");
        }
        return new Bill(
                span.from(), span.to(), rows.values().stream().map(Row::rounded).toList(), List.copyOf(warnings));
    }

    private static BigDecimal round(BigDecimal amount) {
        return amount.setScale(6, RoundingMode.HALF_EVEN).stripTrailingZeros();
    }
}
