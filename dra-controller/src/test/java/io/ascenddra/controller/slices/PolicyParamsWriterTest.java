package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ClusterFeatures;
import java.util.List;
import org.junit.jupiter.api.Test;

class PolicyParamsWriterTest {
    private static final List<String> CLASSES = List.of("ascend-npu", "gold");

    @Test
    void allIsRefusedOnlyWhereDevicesHaveCountersAndTheSchedulerPanics() {
        assertThat(PolicyParamsWriter.of(new ClusterFeatures(true, true, true), CLASSES))
                .containsEntry("classesWithoutAll", "ascend-npu,gold");
        assertThat(PolicyParamsWriter.of(new ClusterFeatures(false, true, true), CLASSES))
                .containsEntry("classesWithoutAll", "");
        assertThat(PolicyParamsWriter.of(new ClusterFeatures(true, true, false), CLASSES))
                .containsEntry("classesWithoutAll", "");
    }
}
