package io.ascenddra.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.fabric8.kubernetes.api.model.Quantity;

/** An amount of memory, read and written as a Kubernetes quantity. */
public record Bytes(long count) implements Comparable<Bytes> {
    public static final Bytes ZERO = new Bytes(0);
    public static final Bytes MIB = new Bytes(1L << 20);
    public static final Bytes GIB = new Bytes(1L << 30);

    public static Bytes mib(long count) {
        return new Bytes(count * MIB.count);
    }

    public static Bytes of(Quantity quantity) {
        return new Bytes(Quantities.wholeNumber(quantity));
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Bytes parse(Object text) {
        Bytes bytes;
        try {
            bytes = of(new Quantity(text.toString(), ""));
        } catch (RefusedException e) {
            throw new RefusedException("'%s' is not an amount of memory; write it like 512Mi or 8Gi".formatted(text));
        }
        if (bytes.count != 0 && bytes.compareTo(MIB) < 0) {
            throw new RefusedException("'%s' is less than 1Mi; give the unit, as in 512Mi or 8Gi".formatted(text));
        }
        return bytes;
    }

    public Bytes plus(Bytes other) {
        return new Bytes(count + other.count);
    }

    /** The difference, or zero if {@code other} is larger. */
    public Bytes minus(Bytes other) {
        return new Bytes(Math.max(0, count - other.count));
    }

    public Bytes roundedDownTo(Bytes step) {
        return new Bytes(count - count % step.count);
    }

    public Bytes roundedUpTo(Bytes step) {
        return new Bytes(count + step.count - 1).roundedDownTo(step);
    }

    public Quantity quantity() {
        return new Quantity(toString());
    }

    @Override
    public int compareTo(Bytes other) {
        return Long.compare(count, other.count);
    }

    @JsonValue
    @Override
    public String toString() {
        if (count % GIB.count == 0) {
            return count / GIB.count + "Gi";
        }
        return count % MIB.count == 0 ? count / MIB.count + "Mi" : Long.toString(count);
    }
}
