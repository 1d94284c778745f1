package io.ascenddra.cli.top;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Runs reads, {@value #AT_ONCE} at a time. A ForkJoinPool would add a thread for each that waits for its response. */
final class ConcurrentReads implements AutoCloseable {
    private static final int AT_ONCE = 32;

    private final ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);

    /** The result waits for the read, and throws what it threw. */
    <T> Supplier<T> start(Supplier<T> read) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(read, threads);
        return () -> {
            try {
                return result.join();
            } catch (CompletionException e) {
                throw e.getCause() instanceof RuntimeException cause ? cause : e;
            }
        };
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
