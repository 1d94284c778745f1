package io.ascenddra.controller.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.api.Fixtures;
import io.ascenddra.controller.MockCluster;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class FeatureDetectorTest {
    private static final ClusterFeatures ALL = new ClusterFeatures(true, false, new KubernetesVersion("v1.37.2"));

    @AutoClose
    private final MockCluster cluster = new MockCluster();

    @Test
    void aCallerGetsTheLastResultWhileARefreshHangsAndAfterItFails() throws InterruptedException {
        FeatureDetector detector = new FeatureDetector(cluster.client, Fixtures.DEFAULTS);
        detector.detect();
        CountDownLatch called = new CountDownLatch(1);
        CompletableFuture<Integer> status = new CompletableFuture<>();
        cluster.fail("GET /version", () -> {
            called.countDown();
            return status.join();
        });

        CompletableFuture<Void> refresh =
                CompletableFuture.runAsync(detector::detect, work -> new Thread(work).start());
        called.await();
        assertThat(detector.get()).isEqualTo(ALL);
        assertThat(refresh).isNotDone();

        status.complete(500);
        assertThatThrownBy(refresh::join).hasCauseInstanceOf(KubernetesClientException.class);
        assertThat(detector.get()).isEqualTo(ALL);
    }
}
