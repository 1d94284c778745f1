package io.ascenddra.api;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads Kubernetes quantities as the scheduler does. The client library takes unbounded time and memory over a long
 * exponent or a long run of digits, and the API server accepts both, so they are shortened first.
 */
public final class Quantities {
    /** Above any real amount, and low enough that sums of many amounts cannot overflow. */
    private static final BigDecimal CEILING = BigDecimal.valueOf(1L << 52);

    private static final Pattern QUANTITY =
            Pattern.compile("([-+]?(?:\\d++\\.?\\d*+|\\.\\d++))(?:[eE]([-+]?\\d++)|([KMGTPE]i|[numkMGTPE]))?");
    private static final int MAX_EXACT_DIGITS = 100;
    private static final double MAX_NUMBER = 1e200;
    private static final int MAX_EXPONENT = 99;

    private Quantities() {}

    /** The amount, limited to plus or minus 2^52. */
    public static BigDecimal amount(Quantity quantity) {
        Matcher parts = QUANTITY.matcher(quantity.toString());
        if (!parts.matches()) {
            throw new RefusedException("'%s' is not a quantity; write it like 2, 500m or 8Gi".formatted(quantity));
        }
        String digits = parts.group(1);
        BigDecimal number = digits.length() > MAX_EXACT_DIGITS
                ? BigDecimal.valueOf(clamp(digits, MAX_NUMBER))
                : new BigDecimal(digits);
        int exponent = (int) clamp(requireNonNullElse(parts.group(2), "0"), MAX_EXPONENT);
        BigDecimal unit = new Quantity("1", requireNonNullElse(parts.group(3), "")).getNumericalAmount();
        return number.scaleByPowerOfTen(exponent).multiply(unit).min(CEILING).max(CEILING.negate());
    }

    /** The amount, rounded up. */
    public static long wholeNumber(Quantity quantity) {
        return amount(quantity).setScale(0, RoundingMode.CEILING).longValueExact();
    }

    private static double clamp(String number, double limit) {
        return Math.max(-limit, Math.min(limit, Double.parseDouble(number)));
    }
}
