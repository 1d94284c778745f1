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

    /** Returns at the next signal, or after {@code longest}. */
    public void await(Duration longest) throws InterruptedException {
        if (signals.tryAcquire(longest.toNanos(), TimeUnit.NANOSECONDS)) {
            signals.drainPermits();
        }
    }
}
