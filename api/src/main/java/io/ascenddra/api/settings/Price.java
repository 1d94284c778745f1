package io.ascenddra.api.settings;

import static java.util.Comparator.comparing;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.input.Checks;
import io.ascenddra.api.input.Spelling;
import io.ascenddra.api.usage.BillingKey;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The price of a DeviceClass under one policy. It applies from {@code from} through {@code until}, as days in
 * the billing time zone.
 *
 * @param policy as in a {@link BillingKey}, but null for cards and vNPUs
 * @param model null to apply to every model that has no price of its own at the time
 * @param until null for no end
 * @param perChipHour for 100 cores
 */
public record Price(
        String deviceClass,
        @Nullable String policy,
        @Nullable String model,
        LocalDate from,
        @Nullable LocalDate until,
        @Nullable BigDecimal perChipHour,
        @Nullable BigDecimal perGibHour) {
    private static final int MAX_RATE = 1_000_000_000;

    public Price {
        if (perChipHour == null && perGibHour == null) {
            throw new RefusedException("give perChipHour or perGibHour; 0 makes it free");
        }
        checkRate("perChipHour", perChipHour);
        checkRate("perGibHour", perGibHour);
        Checks.between("the year of from", from.getYear(), 1970, 9999);
        if (until != null) {
            Checks.between("the year of until", until.getYear(), 1970, 9999);
            if (until.isBefore(from)) {
                throw new RefusedException("until is %s, before from; give the price's last day".formatted(until));
            }
        }
        policy = policyOf(deviceClass, policy);
        boolean hasNoCores =
                BillingKey.SPARE.equals(policy) || Policy.BEST_EFFORT.toString().equals(policy);
        if (hasNoCores && perChipHour != null && perChipHour.signum() > 0) {
            throw new RefusedException(
                    policy + " reserves no cores, so perChipHour would never charge; use perGibHour");
        }
    }

    private static void checkRate(String key, @Nullable BigDecimal rate) {
        if (rate != null && (rate.signum() < 0 || rate.doubleValue() > MAX_RATE || Math.abs(rate.scale()) > 20)) {
            throw new RefusedException(
                    "%s is %s; it must be from 0 to %d, with 20 decimals at most".formatted(key, rate, MAX_RATE));
        }
    }

    private static @Nullable String policyOf(String deviceClass, @Nullable String policy) {
        boolean spare = BillingKey.SPARE.equalsIgnoreCase(policy);
        if (deviceClass.equals("ascend-spare")) {
            if (policy != null && !spare) {
                throw new RefusedException("spare capacity has one price, not one for each policy; remove policy");
            }
            return BillingKey.SPARE;
        }
        if (spare && deviceClass.equals("ascend-share")) {
            throw new RefusedException(
                    "ascend-share has no spare capacity; give that a price under deviceClass ascend-spare");
        }
        if (policy == null && deviceClass.equals("ascend-share")) {
            throw new RefusedException("each policy of a share has a price of its own; add policy");
        }
        if (policy != null && Set.of("ascend-npu", "ascend-vnpu").contains(deviceClass)) {
            throw new RefusedException("only shares have a policy; remove it");
        }
        if (policy == null) {
            return null;
        }
        return spare ? BillingKey.SPARE : Policy.parse(policy).toString();
    }

    private LocalDate lastDay() {
        return until == null ? LocalDate.MAX : until;
    }

    public static Optional<Price> of(BillingKey billingKey, LocalDate day, List<Price> prices) {
        return prices.stream()
                .filter(price -> price.deviceClass.equals(billingKey.deviceClass())
                        && Objects.toString(price.policy, "").equals(billingKey.policy())
                        && (price.model == null || price.model.equals(billingKey.model())))
                .filter(price -> !day.isBefore(price.from) && !day.isAfter(price.lastDay()))
                .max(comparing(price -> price.model != null));
    }

    static void check(List<Price> prices, Set<String> models) {
        Map<List<?>, NavigableMap<LocalDate, Integer>> indexByStart = new HashMap<>();
        for (int i = 0; i < prices.size(); i++) {
            Price price = prices.get(i);
            if (price.model != null && !models.contains(price.model)) {
                throw new RefusedException("prices[%d].model: %s is not in the catalogue; the nearest is %s"
                        .formatted(i, price.model, Spelling.nearest(price.model, models)));
            }
            NavigableMap<LocalDate, Integer> earlier = indexByStart.computeIfAbsent(
                    Arrays.asList(price.deviceClass, price.policy, price.model), key -> new TreeMap<>());
            // The earlier prices do not overlap each other, so only the last that starts before this one ends can
            // overlap it.
            Map.Entry<LocalDate, Integer> last = earlier.floorEntry(price.lastDay());
            if (last != null && !price.from.isAfter(prices.get(last.getValue()).lastDay())) {
                throw new RefusedException(
                        "prices[%d]: prices[%d] covers some of the same days; end one the day before the other starts"
                                .formatted(i, last.getValue()));
            }
            earlier.put(price.from, i);
        }
    }
}
