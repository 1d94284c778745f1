package io.ascenddra.daemon;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.prometheus.metrics.core.metrics.Counter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repeats one piece of work on its own thread: at once, after each {@link #signal}, and when the delay that the work
 * asked for has passed. A failure is logged, counted and retried with a backoff. A loop that hangs, or that a bug
 * keeps failing, fails the liveness probe.
 */
public final class ControlLoop implements AutoCloseable {
    /** Long enough for an iteration in which many API calls time out. */
    private static final Duration DEFAULT_STALL_LIMIT = Duration.ofMinutes(5);

    private static final Duration FIRST_BACKOFF = Duration.ofMillis(250);
    private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(8);
    private static final Logger LOG = LoggerFactory.getLogger(ControlLoop.class);
    private static final Set<ControlLoop> RUNNING = ConcurrentHashMap.newKeySet();

    private final String name;
    private final Supplier<Duration> stallLimit;
    private final Semaphore signals = new Semaphore(0);
    private volatile OptionalLong lastProgress = OptionalLong.empty();

    /** Only for bugs. A restart does not help while the API server or the disk is failing. */
    private volatile OptionalLong failingSince = OptionalLong.empty();

    /** One iteration. It returns the longest delay until the next. */
    public interface Work {
        Duration run() throws IOException, InterruptedException;
    }

    public ControlLoop(String name) {
        this(name, DEFAULT_STALL_LIMIT);
    }

    public ControlLoop(String name, Duration stallLimit) {
        this(name, () -> stallLimit);
    }

    public ControlLoop(String name, Supplier<Duration> stallLimit) {
        this.name = name;
        this.stallLimit = stallLimit;
    }

    /** The names of this process's loops that have made no progress for longer than their limit. */
    static List<String> stalled() {
        return RUNNING.stream()
                .filter(ControlLoop::isStalled)
                .map(loop -> loop.name)
                .sorted()
                .toList();
    }

    /** Any number of signals during one iteration cause one more. */
    public void signal() {
        signals.release();
    }

    /** For an iteration with many steps, to call after each. */
    public void reportProgress() {
        lastProgress = OptionalLong.of(System.nanoTime());
    }

    public void start(Duration period, Runnable work) {
        start(() -> {
            work.run();
            return period;
        });
    }

    public void start(Work work) {
        RUNNING.add(this);
        Thread thread = new Thread(() -> run(work), name);
        thread.setDaemon(true);
        thread.start();
    }

    /** Ends the loop after its current iteration. */
    @Override
    public void close() {
        RUNNING.remove(this);
        signal();
    }

    private void run(Work work) {
        try {
            for (int failures = 0; RUNNING.contains(this); ) {
                Optional<Duration> delay = iterate(work);
                if (delay.isEmpty()) {
                    // Signals do not shorten a backoff: in a busy cluster they never stop.
                    Thread.sleep(
                            Math.min(FIRST_BACKOFF.toMillis() << Math.min(failures++, 10), LONGEST_BACKOFF.toMillis()));
                } else {
                    failures = 0;
                    if (signals.tryAcquire(delay.get().toNanos(), TimeUnit.NANOSECONDS)) {
                        signals.drainPermits();
                    }
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Empty if the work failed. */
    private Optional<Duration> iterate(Work work) throws InterruptedException {
        reportProgress();
        OptionalLong since = OptionalLong.empty();
        try {
            return Optional.of(work.run());
        } catch (KubernetesClientException e) {
            LOG.warn("loop {}: an API call failed, and will be retried: {}", name, e.getMessage());
        } catch (IOException | RuntimeException | StackOverflowError e) {
            LOG.error("loop {} failed, and will be retried", name, e);
            if (!(e instanceof IOException || e instanceof UncheckedIOException)) {
                since = OptionalLong.of(failingSince.orElse(System.nanoTime()));
            }
        } finally {
            failingSince = since;
            lastProgress = OptionalLong.empty();
        }
        Errors.COUNTER.labelValues(name).inc();
        return Optional.empty();
    }

    private boolean isStalled() {
        return LongStream.concat(lastProgress.stream(), failingSince.stream())
                .anyMatch(time -> System.nanoTime() - time > stallLimit.get().toNanos());
    }

    /** Loaded at the first failure, which keeps the metrics library out of the plugin's start. */
    private static final class Errors {
        static final Counter COUNTER = Counter.builder()
                .name("ascend_dra_loop_errors_total")
                .help("Iterations of a control loop that failed and were retried.")
                .labelNames("loop")
                .register();
    }
}
