package io.ascenddra.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ControlLoopTest {
    @Test
    void aFailedIterationIsCountedAndRetried() throws InterruptedException {
        AtomicInteger iterations = new AtomicInteger();
        CountDownLatch succeeded = new CountDownLatch(1);
        try (ControlLoop loop = new ControlLoop("failing")) {
            loop.start(Duration.ofHours(1), () -> {
                if (iterations.incrementAndGet() < 3) {
                    throw new IllegalStateException("as the test asks");
                }
                succeeded.countDown();
            });
            succeeded.await();
        }

        assertThat(PrometheusRegistry.defaultRegistry
                        .scrape("ascend_dra_loop_errors_total"::startsWith)
                        .get(0)
                        .getDataPoints())
                .filteredOn(point -> "failing".equals(point.getLabels().get("loop")))
                .extracting("value")
                .containsExactly(2.0);
    }

    @Test
    void livenessFailsWhileAnIterationHangsAndNotWhileTheLoopIsIdle() throws Exception {
        MetricsServer metrics = MetricsServer.listen(0, ApiClients.singleTry(Config.empty(), Duration.ofSeconds(1)));
        URL healthz = URI.create(
                        "http://localhost:" + HealthServer.listen(0, metrics).port() + "/healthz")
                .toURL();
        Callable<Integer> status = () -> ((HttpURLConnection) healthz.openConnection()).getResponseCode();
        CountDownLatch released = new CountDownLatch(1);
        try (ControlLoop loop = new ControlLoop("hanging", Duration.ZERO)) {
            loop.start(() -> {
                released.await();
                return Duration.ofHours(1);
            });
            Awaitility.await().until(status, code -> code == 503);
            released.countDown();
            Awaitility.await().until(status, code -> code == 200);
        }
    }

    @Test
    void aLoopThatABugKeepsFailingIsStalledAndOneWhoseApiCallsFailIsNot() throws InterruptedException {
        CountDownLatch retried = new CountDownLatch(8);
        try (ControlLoop buggy = new ControlLoop("buggy", Duration.ofSeconds(1));
                ControlLoop offline = new ControlLoop("offline", Duration.ofSeconds(1))) {
            buggy.start(() -> {
                retried.countDown();
                throw new IllegalStateException("as the test asks");
            });
            offline.start(() -> {
                retried.countDown();
                throw new KubernetesClientException("as the test asks");
            });
            retried.await();

            Awaitility.await().until(ControlLoop::stalled, List.of("buggy")::equals);
        }
    }
}
