package io.ascenddra.daemon;

import java.time.Duration;

/** The time by which this thread's caller needs an answer. Every API request that the thread makes ends by then. */
public final class Deadline {
    private static final ThreadLocal<Long> END = new ThreadLocal<>();

    private Deadline() {}

    /** Work that may fail with a checked exception. */
    public interface Work<T, E extends Exception> {
        T run() throws E;
    }

    /** An earlier deadline that the thread already has stays in force. */
    public static <T, E extends Exception> T within(Duration limit, Work<T, E> work) throws E {
        Long outer = END.get();
        END.set(System.nanoTime() + shorten(limit).toNanos());
        try {
            return work.run();
        } finally {
            END.set(outer);
        }
    }

    /** The limit, or the time that is left if that is less. It is negative once the deadline has passed. */
    public static Duration shorten(Duration limit) {
        Long end = END.get();
        return end == null ? limit : Duration.ofNanos(Math.min(limit.toNanos(), end - System.nanoTime()));
    }
}
