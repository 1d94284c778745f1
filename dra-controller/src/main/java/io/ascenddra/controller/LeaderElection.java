package io.ascenddra.controller;

import io.ascenddra.daemon.ApiClients;
import io.ascenddra.daemon.ControlLoop;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ensures that only one controller writes as the leader. A leader ends 10 s after its last renewal began, and a standby
 * takes over 15 s after it saw that renewal.
 */
final class LeaderElection {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderElection.class);
    private static final String LEASE = "ascend-dra-controller";
    private static final Duration LEASE_DURATION = Duration.ofSeconds(15);
    private static final Duration RENEW_DEADLINE = Duration.ofSeconds(10);
    private static final Duration RETRY_PERIOD = Duration.ofSeconds(1);
    private static final Duration REQUEST_LIMIT = Duration.ofSeconds(3);
    private static final Duration WATCHDOG_PERIOD = Duration.ofMillis(250);

    private final MonotonicLock lock;
    private volatile boolean resigned;

    LeaderElection(String namespace, String identity) {
        lock = new MonotonicLock(new LeaseLock(namespace, LEASE, identity), System::nanoTime);
    }

    /** Returns once this process leads, and repeats {@code standBy} until then. If it loses the lease later, it ends at once. */
    void await(Config cluster, Runnable standBy) throws InterruptedException {
        CountDownLatch elected = new CountDownLatch(1);
        CompletableFuture<?> election = ApiClients.singleTry(cluster, REQUEST_LIMIT)
                .leaderElector()
                .withConfig(new LeaderElectionConfigBuilder()
                        .withName(LEASE)
                        .withLock(lock)
                        .withLeaseDuration(LEASE_DURATION)
                        .withRenewDeadline(RENEW_DEADLINE)
                        .withRetryPeriod(RETRY_PERIOD)
                        .withReleaseOnCancel()
                        .withLeaderCallbacks(new LeaderCallbacks(
                                elected::countDown, this::lost, name -> LOG.info("the leader is {}", name)))
                        .build())
                .build()
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> resign(election)));
        while (!elected.await(RETRY_PERIOD.toMillis(), TimeUnit.MILLISECONDS)) {
            try {
                standBy.run();
            } catch (RuntimeException e) {
                LOG.warn("cannot prepare for a takeover, which will be slower", e);
            }
        }
        new ControlLoop("lease").start(WATCHDOG_PERIOD, this::checkRenewal);
    }

    /** To call before each API request. After a pause of the process, a writer may wake before the watchdog does. */
    void checkLease() {
        checkRenewal();
        if (resigned && lock.sinceRenewal().isPresent()) {
            throw new KubernetesClientException("this replica is shutting down, and has released its lease");
        }
    }

    /** Runs one reconcile, during which the lease is not released. Returns how long to wait for the next. */
    synchronized Duration whileLeading(Supplier<Duration> reconcile) {
        return resigned ? Duration.ofDays(1) : reconcile.get();
    }

    private void checkRenewal() {
        if (lock.sinceRenewal().filter(age -> age.compareTo(RENEW_DEADLINE) > 0).isPresent()) {
            lost();
        }
    }

    /** Releases the lease, so that a standby takes over without waiting for it to expire. */
    private synchronized void resign(CompletableFuture<?> election) {
        resigned = true;
        election.cancel(true);
    }

    private void lost() {
        if (!resigned) {
            LOG.error("lost the lease, or could not renew it in time; restarting as a standby");
            Runtime.getRuntime().halt(1);
        }
    }
}
