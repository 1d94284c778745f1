package io.ascenddra.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.ascenddra.api.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * What a chip can lend in all, with what it has lent already.
 *
 * @param memory a multiple of 1Gi
 * @param whyNone present exactly if the amounts are 0
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SpareOffer(
        int chip,
        Bytes memory,
        int tenants,
        int processes,
        @Nullable String whyNone) {
    public static final String IS_CARD = "the chip is in use as a card";
    public static final String IS_SPLIT = "the chip is split into vNPUs";

    public static SpareOffer none(int chip, String why) {
        return new SpareOffer(chip, Bytes.ZERO, 0, 0, why);
    }
}
