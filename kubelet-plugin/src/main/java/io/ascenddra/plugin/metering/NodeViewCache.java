package io.ascenddra.plugin.metering;

import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the latest {@link NodeView}. It reads on a thread of its own, so that a dead API server never stops counting. */
final class NodeViewCache {
    private static final Logger LOG = LoggerFactory.getLogger(NodeViewCache.class);
    private static final long RETRY_MILLIS = 5000;

    private final Supplier<NodeView> reader;
    private final Executor executor;
    private final InstantSource clock;
    private volatile @Nullable NodeView latest;
    private volatile long retryAt;
    private CompletableFuture<?> reading = CompletableFuture.completedFuture(null);

    NodeViewCache(Supplier<NodeView> reader, Executor executor, InstantSource clock) {
        this.executor = executor;
        this.reader = reader;
        this.clock = clock;
    }

    @Nullable
    NodeView latest() {
        return latest;
    }

    /** Starts a read, unless one is under way or has just failed, and waits for it this long at most. */
    void refresh(Duration wait) {
        read().copy()
                .completeOnTimeout(null, wait.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    private synchronized CompletableFuture<?> read() {
        if (reading.isDone() && clock.millis() >= retryAt) {
            reading = CompletableFuture.runAsync(
                            () -> {
                                latest = reader.get();
                                retryAt = 0;
                            },
                            executor)
                    .exceptionally(failure -> {
                        if (retryAt == 0) {
                            LOG.warn("cannot read the node's pods for metering, will retry: {}", failure.getMessage());
                        }
                        retryAt = clock.millis() + RETRY_MILLIS;
                        return null;
                    });
        }
        return reading;
    }
}
