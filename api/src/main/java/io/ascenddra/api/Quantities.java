package io.ascenddra.api;

import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Reads Kubernetes quantities as the scheduler does. */
public final class Quantities {
    /** Above any real amount, and low enough that sums of many cannot overflow. */
    private static final BigDecimal CEILING = BigDecimal.valueOf(1L << 52);

    private Quantities() {}

    /** The amount, rounded up. */
    public static long wholeNumber(Quantity quantity) {
        BigDecimal amount = quantity.getNumericalAmount().min(CEILING).max(CEILING.negate());
        return amount.setScale(0, RoundingMode.CEILING).longValueExact();
    }
}
