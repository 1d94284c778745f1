package io.ascenddra.controller.translation;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.VendorChipNames;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** What Huawei's plugin writes on a pod that has cards. Its operators build a job's rank table from it. */
final class ChipAnnotations {
    private ChipAnnotations() {}

    static Map<String, String> of(String pod, String nodeAddress, List<Chip> chips) {
        String family = VendorChipNames.family(chips.get(0));
        String names = VendorChipNames.of(chips);
        ObjectNode configuration = JsonMapper.shared()
                .createObjectNode()
                .put("pod_name", pod)
                .put("server_id", nodeAddress)
                .put("host_ip", nodeAddress);
        chips.forEach(chip -> configuration
                .withArrayProperty("devices")
                .addObject()
                .put("device_id", Integer.toString(chip.index()))
                .put("device_ip", requireNonNullElse(chip.address(), "")));
        return Map.of(
                "huawei.com/Ascend" + family,
                names,
                VendorChipNames.GIVEN,
                names,
                "ascend.kubectl.kubernetes.io/ascend-" + family + "-configuration",
                configuration.toString());
    }
}
