package io.ascenddra.api.billing;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;

/** The sum of what was reserved at times between {@code from} and {@code to}, during which no price changed. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"key", "from", "to", "coreMillis", "mibMillis"})
public record Total(UsageKey key, long from, long to, long coreMillis, long mibMillis) {
    public Total plus(Total other) {
        return new Total(
                key,
                Math.min(from, other.from),
                Math.max(to, other.to),
                coreMillis + other.coreMillis,
                mibMillis + other.mibMillis);
    }
}
