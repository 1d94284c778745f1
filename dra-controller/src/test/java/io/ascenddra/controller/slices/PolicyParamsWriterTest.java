package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.api.Fixtures;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestNode;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyParamsWriterTest {
    private static final List<String> CLASSES = List.of("ascend-npu", "gold");

    @Test
    void allIsRefusedOnlyWhereDevicesHaveCountersAndTheSchedulerPanics() {
        assertThat(PolicyParamsWriter.of(
                        new ClusterFeatures(true, true, new KubernetesVersion("v1.35.0")), Fixtures.DEFAULTS, CLASSES))
                .containsEntry("classesWithoutAll", "ascend-npu,gold");
        assertThat(PolicyParamsWriter.of(
                        new ClusterFeatures(false, true, new KubernetesVersion("v1.35.0")), Fixtures.DEFAULTS, CLASSES))
                .containsEntry("classesWithoutAll", "");
        assertThat(PolicyParamsWriter.of(
                        new ClusterFeatures(true, true, new KubernetesVersion("v1.35.6")), Fixtures.DEFAULTS, CLASSES))
                .containsEntry("classesWithoutAll", "");
    }

    @Test
    void evictionWithoutItsFeatureGateIsReportedOnceEachTimeThatItIsTurnedOn() {
        try (MockCluster cluster = new MockCluster()) {
            cluster.create(
                    "apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: ascend-dra, name: ascend-dra-cluster}");
            AtomicBoolean evict = new AtomicBoolean();
            PolicyParamsWriter writer = new PolicyParamsWriter(
                    cluster.client,
                    MockCluster.NAMESPACE,
                    () -> Fixtures.settings("health: {evict: %s}".formatted(evict)),
                    cluster.events::add);

            for (boolean setting : List.of(false, true, true, false, true)) {
                evict.set(setting);
                writer.write(TestNode.V1_34.withoutTaints(), CLASSES);
            }

            assertThat(cluster.events)
                    .hasSize(2)
                    .allMatch(event -> event.message().contains("DRADeviceTaints is off"));
            assertThat(cluster.client
                            .configMaps()
                            .inNamespace(MockCluster.NAMESPACE)
                            .withName("ascend-dra-cluster")
                            .get()
                            .getData()
                            .get("healthEviction"))
                    .startsWith("off, although");
            assertThat(PolicyParamsWriter.of(TestNode.V1_34, Fixtures.settings("health: {evict: true}"), CLASSES))
                    .containsEntry("healthEviction", "on");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            auto  | v1.36.2       |         | on, because kube-scheduler v1.36.2 is older than 1.36.3
            auto  | v1.36.3-eks-1 |         | off, because no scheduler in use needs it
            auto  | v1.38.0       | volcano | on, because scheduler volcano is in use, and its version is not known
            true  | v1.37.2       |         | on, because settings.steering is true
            false | v1.37.2       | kai     | off, although scheduler kai is in use, and its version is not known
            """)
    void steeringFollowsTheSettingAndTheSchedulers(String setting, String version, String other, String expected) {
        assertThat(PolicyParamsWriter.of(
                        new ClusterFeatures(true, true, new KubernetesVersion(version), true, false, other),
                        Fixtures.settings("steering: " + setting),
                        CLASSES))
                .containsEntry("steering", expected);
    }
}
