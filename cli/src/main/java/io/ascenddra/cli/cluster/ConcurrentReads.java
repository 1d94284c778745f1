package io.ascenddra.cli.cluster;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Runs reads, a limited number at a time. A ForkJoinPool would add a thread for each that waits for its response. */
public final class ConcurrentReads implements AutoCloseable {
    private final ExecutorService threads;

    public ConcurrentReads(int atOnce) {
        threads = Executors.newFixedThreadPool(atOnce);
    }

    /** The result waits for the read, and throws what it threw. */
    public <T> Supplier<T> start(Supplier<T> read) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(read, threads);
        return () -> await(result);
    }

    private static <T> T await(CompletableFuture<T> result) {
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Returns once all have run. */
    public void runAll(List<Runnable> reads) {
        await(CompletableFuture.allOf(reads.stream()
                .map(read -> CompletableFuture.runAsync(read, threads))
                .toArray(CompletableFuture[]::new)));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
