package io.ascenddra.api.claim;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.ascenddra.api.RefusedException;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A share's quality of service. */
public enum Policy {
    /** Its share of the chip's time, never more. */
    FIXED_SHARE,
    /** At least its share, plus time that others leave idle. */
    ELASTIC,
    /** No cap and no guarantee. */
    BEST_EFFORT;

    @JsonCreator
    public static Policy parse(String text) {
        return Arrays.stream(values())
                .filter(policy -> policy.toString().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new RefusedException(
                        "'%s' is not a policy; use one of %s".formatted(text, Arrays.toString(values()))));
    }

    /** The policy of a share that asks for these cores (0 for none), if the two go together. */
    public static Policy resolve(@Nullable Policy chosen, int cores) {
        if (chosen == null) {
            return cores == 0 ? BEST_EFFORT : ELASTIC;
        }
        if (chosen != BEST_EFFORT && cores == 0) {
            throw new RefusedException("policy " + chosen
                    + " needs a share of the cores; add capacity.requests.cores (1 to 100), or use best-effort");
        }
        if (chosen == BEST_EFFORT && cores != 0) {
            throw new RefusedException(
                    "policy best-effort guarantees no cores; remove capacity.requests.cores, or use elastic");
        }
        return chosen;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
