package io.ascenddra.controller;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ensures that only one controller steers at a time. Two would make conflicting changes to the same chips. */
final class LeaderElection {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderElection.class);
    private static final String LEASE = "ascend-dra-controller";

    private volatile boolean resigned;

    private LeaderElection() {}

    /** Returns once this process leads. If it loses the lease later, it ends at once. */
    static LeaderElection await(KubernetesClient client, String namespace, String identity)
            throws InterruptedException {
        LeaderElection leader = new LeaderElection();
        CountDownLatch elected = new CountDownLatch(1);
        CompletableFuture<?> election = client.leaderElector()
                .withConfig(new LeaderElectionConfigBuilder()
                        .withName(LEASE)
                        .withLock(new LeaseLock(namespace, LEASE, identity))
                        .withLeaseDuration(Duration.ofSeconds(15))
                        .withRenewDeadline(Duration.ofSeconds(10))
                        .withRetryPeriod(Duration.ofSeconds(2))
                        .withReleaseOnCancel()
                        .withLeaderCallbacks(new LeaderCallbacks(
                                elected::countDown, leader::lost, name -> LOG.info("the leader is {}", name)))
                        .build())
                .build()
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> leader.resign(election)));
        elected.await();
        return leader;
    }

    /** Runs one reconcile, during which the lease is not released. Returns how long to wait for the next. */
    synchronized Duration whileLeading(Supplier<Duration> reconcile) {
        return resigned ? Duration.ofDays(1) : reconcile.get();
    }

    /** Releases the lease, so that a standby takes over without waiting for it to expire. */
    private synchronized void resign(CompletableFuture<?> election) {
        resigned = true;
        election.cancel(true);
    }

    private void lost() {
        if (!resigned) {
            LOG.error("lost the lease; restarting as a standby");
            Runtime.getRuntime().halt(1);
        }
    }
}
