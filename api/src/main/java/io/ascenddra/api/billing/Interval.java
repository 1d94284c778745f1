package io.ascenddra.api.billing;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import java.util.Optional;

/** One device that was reserved without a break. Cores are in percent of the chip. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"key", "cores", "mib", "from", "to"})
public record Interval(UsageKey key, int cores, long mib, long from, long to) {
    /** The part from {@code start} to {@code end}, if there is one. */
    public Optional<Interval> within(long start, long end) {
        return Optional.of(during(Math.max(from, start), Math.min(to, end))).filter(part -> part.from < part.to);
    }

    public Interval during(long start, long end) {
        return new Interval(key, cores, mib, start, end);
    }

    public Total total() {
        return new Total(key, from, to, cores * (to - from), mib * (to - from));
    }
}
