package io.ascenddra.hdk;

import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** The only thread that calls {@code libdcmi.so}, which is not thread-safe. */
final class DcmiThread {
    /** The library keeps large buffers on the stack, and expects the 8 MiB of a C program. */
    private static final long STACK_BYTES = 8 << 20;

    private static final Map<Thread, Long> CALL_STARTS = new ConcurrentHashMap<>();

    private final ExecutorService executor = Executors.newSingleThreadExecutor(work -> {
        Thread thread = new Thread(null, work, "dcmi", STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    });

    /** Not interruptible, because a caller that returned early would not know the hardware's state. */
    <T> T call(Supplier<T> work) {
        return call(Duration.ZERO, work);
    }

    /** For a call that is slow by nature. Only its time beyond the allowance counts in {@link #timeInCall}. */
    <T> T call(Duration allowance, Supplier<T> work) {
        try {
            return CompletableFuture.supplyAsync(() -> timed(allowance, work), executor)
                    .join();
        } catch (CompletionException e) {
            // Wrapped, an Error would be retried like any failed call instead of ending the process.
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    static Duration timeInCall() {
        return CALL_STARTS.values().stream()
                .map(start -> Duration.ofNanos(System.nanoTime() - start))
                .filter(time -> !time.isNegative())
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    private static <T> T timed(Duration allowance, Supplier<T> work) {
        CALL_STARTS.put(Thread.currentThread(), System.nanoTime() + allowance.toNanos());
        try {
            return work.get();
        } finally {
            CALL_STARTS.remove(Thread.currentThread());
        }
    }

    void stop() {
        executor.shutdown();
    }

    void run(Runnable work) {
        call(() -> {
            work.run();
            return true;
        });
    }
}
