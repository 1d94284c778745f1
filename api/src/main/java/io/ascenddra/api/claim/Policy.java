package io.ascenddra.api.claim;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.ascenddra.api.RefusedException;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A share's quality of service. */
public enum Policy {
    /** Gets its percentage of the chip's time, and never more. */
    FIXED_SHARE,
    /** Gets at least its percentage, plus time that other shares leave idle. */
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

    /**
     * Resolves the policy of a share that requests these cores (0 for none). Refuses a policy that contradicts the
     * cores.
     */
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
