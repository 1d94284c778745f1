package io.ascenddra.service;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Lets a loop sleep until there is news. Any number of signals during one round cause one more round. */
public final class Wakeup {
    private final Semaphore signals = new Semaphore(0);

    public void signal() {
        signals.release();
    }

    /** Runs rounds on a thread of their own until the process ends: one at once, one at each signal, and one each period. */
    public void drive(String name, Duration period, Runnable round) {
        Thread thread = new Thread(
                () -> {
                    try {
                        while (true) {
                            round.run();
                            await(period);
                        }
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                },
                name);
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns at the next signal, or after {@code longest}. */
    public void await(Duration longest) throws InterruptedException {
        if (signals.tryAcquire(longest.toNanos(), TimeUnit.NANOSECONDS)) {
            signals.drainPermits();
        }
    }
}
