package io.ascenddra.controller.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.controller.MockCluster;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class FeatureDetectorTest {
    private static final ClusterFeatures ALL = new ClusterFeatures(true, false, new KubernetesVersion("v1.37.2"));

    @AutoClose
    private final MockCluster cluster = new MockCluster();

    @Test
    void aCallerGetsTheLastResultWhileARefreshHangsAndAfterItFails() throws InterruptedException {
        FeatureDetector detector = new FeatureDetector(cluster.client);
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

    @ParameterizedTest
    @CsvSource({
        "example.com:5000/kube-scheduler:v1.36.1, v1.36.1",
        "example.com/hardened-kubernetes:v1.36.2-rke2r1, v1.36.2",
        "example.com/kube-scheduler:v1.38.0, v1.37.2",
        "example.com/kube-scheduler:latest, v1.37.2"
    })
    void aSchedulerThatIsOlderThanTheApiServerDecidesTheVersion(String image, String version) {
        cluster.create("""
                apiVersion: v1
                kind: Pod
                metadata: {namespace: kube-system, name: scheduler, labels: {component: kube-scheduler}}
                spec: {containers: [{name: main, image: "%s"}]}
                """.formatted(image));
        FeatureDetector detector = new FeatureDetector(cluster.client);

        detector.detect();

        assertThat(detector.get().version()).hasToString(version);
    }

    @Test
    void aSchedulerThatIsNotVisibleMayLagBehindAnUpgradedApiServer() {
        FeatureDetector detector = new FeatureDetector(cluster.client);
        detector.detect();
        cluster.upgradeTo("v1.38.0");
        detector.detect();

        assertThat(detector.get().version()).hasToString("v1.37.2");
    }

    @Test
    void anInstalledVolcanoIsInUse() {
        cluster.fail("GET /apis/scheduling.volcano.sh", 200);
        FeatureDetector detector = new FeatureDetector(cluster.client);

        detector.detect();

        assertThat(detector.get().otherScheduler()).isEqualTo("volcano");
    }
}
