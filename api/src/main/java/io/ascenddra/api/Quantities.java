package io.ascenddra.api;

import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Kubernetes quantities as the scheduler does. */
public final class Quantities {
    /** Above any real amount, and low enough that sums of many cannot overflow. */
    private static final BigDecimal CEILING = BigDecimal.valueOf(1L << 52);

    /** The client library multiplies an exponent out, which for a long one takes all the time or memory there is. */
    private static final Pattern LONG_EXPONENT = Pattern.compile("(.*)[eE]([-+]?)0*[1-9]\\d{2,}");

    private Quantities() {}

    /** The amount, of which an absurdly large or small one keeps only its sign and its being so. */
    public static BigDecimal amount(Quantity quantity) {
        Matcher absurd = LONG_EXPONENT.matcher(quantity.toString());
        Quantity tame = absurd.matches() ? new Quantity(absurd.group(1) + "e" + absurd.group(2) + "99") : quantity;
        return tame.getNumericalAmount().min(CEILING).max(CEILING.negate());
    }

    /** The amount, rounded up. */
    public static long wholeNumber(Quantity quantity) {
        return amount(quantity).setScale(0, RoundingMode.CEILING).longValueExact();
    }
}
