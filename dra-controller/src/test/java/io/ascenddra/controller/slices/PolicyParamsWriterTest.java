package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.api.Fixtures;
import java.util.List;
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
                        new ClusterFeatures(true, true, new KubernetesVersion(version), false, other),
                        Fixtures.settings("steering: " + setting),
                        CLASSES))
                .containsEntry("steering", expected);
    }
}
