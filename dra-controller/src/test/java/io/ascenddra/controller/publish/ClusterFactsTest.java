package io.ascenddra.controller.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.controller.snapshot.Abilities;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClusterFactsTest {
    private static final List<String> CLASSES = List.of("ascend-npu", "gold");

    @Test
    void allIsRefusedOnlyWhereDevicesHaveCountersAndTheSchedulerPanics() {
        assertThat(ClusterFacts.of(new Abilities(true, true, true), CLASSES))
                .containsEntry("classesWithoutAll", "ascend-npu,gold");
        assertThat(ClusterFacts.of(new Abilities(false, true, true), CLASSES)).containsEntry("classesWithoutAll", "");
        assertThat(ClusterFacts.of(new Abilities(true, true, false), CLASSES)).containsEntry("classesWithoutAll", "");
    }
}
