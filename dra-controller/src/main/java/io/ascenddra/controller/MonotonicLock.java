package io.ascenddra.controller;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.Lock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Measures the lease on this process's monotonic clock. The elector would compare the holder's wall clock with its own,
 * so a standby whose clock is ahead would take a lease that is still held.
 */
final class MonotonicLock implements Lock {
    private final Lock stored;
    private final LongSupplier nanoTime;
    private @Nullable LeaderElectionRecord observed;
    private long observedAt;
    private volatile OptionalLong renewedAt = OptionalLong.empty();

    MonotonicLock(Lock stored, LongSupplier nanoTime) {
        this.stored = stored;
        this.nanoTime = nanoTime;
    }

    /** Counted from before the last successful write, so no standby has seen that write for longer. */
    Optional<Duration> sinceRenewal() {
        OptionalLong last = renewedAt;
        return last.isEmpty()
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(nanoTime.getAsLong() - last.getAsLong()));
    }

    /** The record counts as renewed when this process first saw it. */
    @Override
    public synchronized @Nullable LeaderElectionRecord get(KubernetesClient client) {
        LeaderElectionRecord current = stored.get(client);
        if (current == null) {
            return null;
        }
        if (!current.equals(observed)) {
            observed = current;
            observedAt = nanoTime.getAsLong();
        }
        return new LeaderElectionRecord(
                current.getHolderIdentity(),
                current.getLeaseDuration(),
                current.getAcquireTime(),
                ZonedDateTime.now(ZoneOffset.UTC).minusNanos(nanoTime.getAsLong() - observedAt),
                current.getLeaderTransitions());
    }

    @Override
    public void create(KubernetesClient client, LeaderElectionRecord lease) {
        renew(() -> stored.create(client, lease));
    }

    @Override
    public void update(KubernetesClient client, LeaderElectionRecord lease) {
        renew(() -> stored.update(client, lease));
    }

    @Override
    public String identity() {
        return stored.identity();
    }

    @Override
    public String describe() {
        return stored.describe();
    }

    private void renew(Runnable write) {
        long began = nanoTime.getAsLong();
        write.run();
        renewedAt = OptionalLong.of(began);
    }
}
