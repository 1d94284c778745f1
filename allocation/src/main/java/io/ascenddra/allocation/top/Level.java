package io.ascenddra.allocation.top;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The used, requested and total amount of cores or memory. {@code used} is null if it is unknown. {@code bought} is the
 * requested amount.
 */
public record Level(@Nullable Double used, long bought, long capacity) {
    private static final int WIDTH = 10;

    static Level sum(List<Level> parts) {
        List<Double> known =
                parts.stream().flatMap(part -> Stream.ofNullable(part.used)).toList();
        return new Level(
                known.stream().reduce(Double::sum).orElse(null),
                parts.stream().mapToLong(Level::bought).sum(),
                parts.stream().mapToLong(Level::capacity).sum());
    }

    /** {@code #} is used, {@code =} is requested but idle, and {@code .} is free. */
    public String bar() {
        int busy = cells(requireNonNullElse(used, 0.0));
        int taken = Math.max(busy, cells((double) bought));
        return "[" + "#".repeat(busy) + "=".repeat(taken - busy) + ".".repeat(WIDTH - taken) + "]";
    }

    /** Any amount of 1% or more fills at least one cell. */
    private int cells(double amount) {
        double part = amount / Math.max(1, capacity);
        return part < 0.01 ? 0 : (int) Math.max(1, Math.min(WIDTH, Math.round(part * WIDTH)));
    }
}
