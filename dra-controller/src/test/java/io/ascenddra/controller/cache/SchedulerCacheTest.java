package io.ascenddra.controller.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestClaims;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchedulerCacheTest {
    private volatile Instant now = Instant.EPOCH.plusSeconds(1000);

    private static Pod pod(String scheduler, String spec, String phase) {
        return TestClaims.YAML.unmarshal(
                "metadata: {namespace: ml, name: p}\nspec: {schedulerName: %s, %s}\nstatus: {phase: %s}"
                        .formatted(scheduler, spec, phase),
                Pod.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kai               | resourceClaims: [{name: npu}] | Running   | true
            kai               | resourceClaims: [{name: npu}] | Succeeded | false
            default-scheduler | resourceClaims: [{name: npu}] | Pending   | false
            kai               | containers: [{resources: {limits: {deviceclass.resource.kubernetes.io/card: 1}}}] | Pending | true
            kai               | containers: [{resources: {limits: {deviceclass.resource.kubernetes.io/gpu: 1}}}]  | Pending | false
            """)
    void aSchedulerIsInUseWhileItHasALivePodThatMayGetNpus(String scheduler, String spec, String phase, boolean inUse) {
        assertThat(SchedulerCache.convert(pod(scheduler, spec, phase), TestClaims.RESOLVER)
                        .isPresent())
                .isEqualTo(inUse);
    }

    @Test
    @Timeout(60)
    void itStaysInUseForAMinuteAfterItsLastPod() throws InterruptedException {
        try (MockCluster cluster = new MockCluster()) {
            cluster.client
                    .resource(pod("kai", "resourceClaims: [{name: npu}]", "Running"))
                    .create();
            SchedulerCache cache = new SchedulerCache(cluster.client, TestClaims.RESOLVER, cluster.skipped, () -> now);
            CountDownLatch gone = new CountDownLatch(1);
            cache.onChange(gone::countDown);
            cluster.client.pods().inNamespace("ml").withName("p").delete();
            gone.await();

            now = now.plusSeconds(59);
            assertThat(cache.otherScheduler()).contains("kai");
            now = now.plusSeconds(1);
            assertThat(cache.otherScheduler()).isEmpty();
        }
    }
}
