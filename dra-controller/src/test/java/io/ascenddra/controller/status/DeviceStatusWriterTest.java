package io.ascenddra.controller.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeviceStatusWriterTest {
    private static final ResourceClaim CLAIM =
            TestClaims.allocated(TestClaims.claim("c", "deviceClassName: partition"), "node-1", "vnpu-1-vir05-1c-8g-0");

    private static List<Map<String, Object>> entries(String uid, String device) {
        NodeDevices node = TestNode.of(2, "910B4").prepared(uid, device, 116).build();
        return DeviceStatusWriter.entries(CLAIM, node.state().report().prepared(), node);
    }

    @Test
    void aPreparedVnpuIsDescribedByItsChipTemplateAndId() {
        assertThat(entries("c", "vnpu-1-vir05-1c-8g-0"))
                .singleElement()
                .asString()
                .contains("pool=node-1/npu-0", "index=1", "template=vir05_1c_8g", "vnpuId=116");
    }

    @Test
    void aReportOfAnEarlierClaimOrAllocationDescribesNothing() {
        assertThat(entries("earlier", "vnpu-1-vir05-1c-8g-0")).isEmpty();
        assertThat(entries("c", "vnpu-0-vir05-1c-8g-0")).isEmpty();
    }
}
