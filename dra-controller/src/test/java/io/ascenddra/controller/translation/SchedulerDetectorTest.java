package io.ascenddra.controller.translation;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.controller.MockCluster;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchedulerDetectorTest {
    @AutoClose
    private final MockCluster cluster = new MockCluster();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{apiVersion: v1, kind: Pod, metadata: {namespace: hami, name: s, labels: {app.kubernetes.io/component: hami-scheduler}}}",
                "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: hami, name: hami-scheduler}, spec: {renewTime: '2999-01-01T00:00:00.000000Z'}}"
            })
    void hamisSchedulerIsFoundByItsPodOrItsLease(String evidence) {
        SchedulerDetector detector = new SchedulerDetector(cluster.client, List.of());
        assertThat(detector.test("hami-scheduler")).isFalse();

        cluster.create(evidence);

        assertThat(detector.test("hami-scheduler")).isTrue();
    }
}
