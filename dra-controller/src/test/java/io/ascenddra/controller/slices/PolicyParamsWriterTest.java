package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
import java.util.List;
import org.junit.jupiter.api.Test;

class PolicyParamsWriterTest {
    private static final List<String> CLASSES = List.of("ascend-npu", "gold");

    @Test
    void allIsRefusedOnlyWhereDevicesHaveCountersAndTheSchedulerPanics() {
        assertThat(PolicyParamsWriter.of(new ClusterFeatures(true, true, new KubernetesVersion("v1.35.0")), CLASSES))
                .containsEntry("classesWithoutAll", "ascend-npu,gold");
        assertThat(PolicyParamsWriter.of(new ClusterFeatures(false, true, new KubernetesVersion("v1.35.0")), CLASSES))
                .containsEntry("classesWithoutAll", "");
        assertThat(PolicyParamsWriter.of(new ClusterFeatures(true, true, new KubernetesVersion("v1.35.6")), CLASSES))
                .containsEntry("classesWithoutAll", "");
    }
}
