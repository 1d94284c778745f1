package io.ascenddra.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MonotonicLockTest {
    @AutoClose
    private final MockCluster cluster = new MockCluster();

    private final AtomicLong clock = new AtomicLong();
    private final MonotonicLock holder = lock("holder");
    private final MonotonicLock standby = lock("standby");

    @Test
    void aStandbyCountsFromWhenItSawTheRenewalWhateverTheHoldersClockSays() {
        holder.create(cluster.client, renewedAt(now().minusHours(2)));
        assertThat(standby.get(cluster.client).getRenewTime()).isAfter(now().minusHours(1));

        clock.addAndGet(Duration.ofHours(5).toNanos());
        assertThat(standby.get(cluster.client).getRenewTime()).isBefore(now().minusHours(4));

        holder.get(cluster.client);
        holder.update(cluster.client, renewedAt(now().minusHours(2).plusSeconds(2)));
        assertThat(standby.get(cluster.client).getRenewTime()).isAfter(now().minusHours(1));
        assertThat(standby.sinceRenewal()).isEmpty();
    }

    @Test
    void aFailedWriteIsNoRenewal() {
        holder.create(cluster.client, renewedAt(now()));
        holder.get(cluster.client);
        clock.addAndGet(Duration.ofSeconds(7).toNanos());
        cluster.fail("(PUT|PATCH) .*", 500);

        assertThatThrownBy(() -> holder.update(cluster.client, renewedAt(now())))
                .isInstanceOf(KubernetesClientException.class);

        assertThat(holder.sinceRenewal()).contains(Duration.ofSeconds(7));
    }

    private MonotonicLock lock(String identity) {
        return new MonotonicLock(new LeaseLock(MockCluster.NAMESPACE, "lease", identity), clock::get);
    }

    private static LeaderElectionRecord renewedAt(ZonedDateTime time) {
        return new LeaderElectionRecord("holder", Duration.ofSeconds(15), time, time, 0);
    }

    private static ZonedDateTime now() {
        return ZonedDateTime.now(ZoneOffset.UTC);
    }
}
