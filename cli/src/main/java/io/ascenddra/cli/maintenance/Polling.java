package io.ascenddra.cli.maintenance;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Repeats a check, at growing intervals, until it passes. */
record Polling(Duration timeout, Duration longestInterval) {
    private static final long FIRST_INTERVAL_MILLIS = 100;

    /** Returns false after the timeout, which is no limit if it is zero. The check runs at least once. */
    boolean until(BooleanSupplier check) {
        long start = System.nanoTime();
        for (long millis = FIRST_INTERVAL_MILLIS;
                !check.getAsBoolean();
                millis = Math.min(2 * millis, longestInterval.toMillis())) {
            long left = timeout.isZero()
                    ? millis
                    : timeout.minusNanos(System.nanoTime() - start).toMillis();
            if (left <= 0) {
                return false;
            }
            try {
                Thread.sleep(Math.min(millis, left));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
        return true;
    }
}
