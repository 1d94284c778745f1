package io.ascenddra.api.input;

import io.ascenddra.api.RefusedException;
import java.math.BigDecimal;

/** Range checks for the constructors of records that are read from user input. */
public final class Checks {
    private Checks() {}

    public static void between(String key, double value, int least, int most) {
        if (!(value >= least && value <= most)) {
            throw new RefusedException("%s is %s; it must be from %d to %d"
                    .formatted(
                            key,
                            Double.isFinite(value)
                                    ? BigDecimal.valueOf(value)
                                            .stripTrailingZeros()
                                            .toPlainString()
                                    : value,
                            least,
                            most));
        }
    }

    public static void absolutePath(String key, String path) {
        if (!path.startsWith("/")) {
            throw new RefusedException("%s is '%s'; it must be a path that starts with /".formatted(key, path));
        }
    }
}
