package io.ascenddra.controller.translation;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.Chip;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class ChipAnnotationsTest {
    private static final String CONFIGURATION = "ascend.kubectl.kubernetes.io/ascend-910-configuration";

    private static Map<String, String> of(List<Chip> chips) {
        return ChipAnnotations.of("w", "192.0.2.1", chips, Fixtures.DEFAULTS.catalog());
    }

    /** The types are those of the structs Instance and Dev in Huawei's operator, which refuses any other. */
    @Test
    void aPodInASuperPodHasWhatHuaweisOperatorReadsForVersion12() {
        Map<String, String> annotations = of(Fixtures.inSuperPod(Fixtures.chips(2, "A3"), 7, 1));

        assertThat(annotations).containsEntry("super-pod-id", "7");
        assertThat(JsonMapper.shared().readTree(annotations.get(CONFIGURATION)))
                .isEqualTo(JsonMapper.shared().readTree("""
                {"pod_name": "w", "server_id": "192.0.2.1", "host_ip": "192.0.2.1", "super_pod_id": 7, "server_index": "1",
                 "devices": [{"device_id": "0", "device_ip": "192.0.2.100", "super_device_id": "4194304"},
                             {"device_id": "1", "device_ip": "192.0.2.101", "super_device_id": "4194305"}]}"""));
    }

    @Test
    void anyOtherPodHasNoSuperPodFields() {
        assertThat(of(Fixtures.chips(2, "910B4")).toString())
                .contains(CONFIGURATION)
                .doesNotContain("super", "server_index");
    }
}
