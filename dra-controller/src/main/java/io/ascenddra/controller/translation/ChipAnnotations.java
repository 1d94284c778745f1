package io.ascenddra.controller.translation;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.VendorChipNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** What Huawei's plugin writes on a pod that has cards. Its operators build a job's rank table from it. */
final class ChipAnnotations {
    private ChipAnnotations() {}

    static Map<String, String> of(String pod, String nodeAddress, List<Chip> chips, Catalog catalog) {
        String family = VendorChipNames.family(chips.get(0), catalog);
        ObjectNode configuration = JsonMapper.shared()
                .createObjectNode()
                .put("pod_name", pod)
                .put("server_id", nodeAddress)
                .put("host_ip", nodeAddress);
        chips.forEach(chip ->
                describe(chip, configuration.withArrayProperty("devices").addObject()));
        Map<String, String> annotations = new HashMap<>();
        Optional.ofNullable(chips.get(0).superPod()).ifPresent(place -> {
            // MindCluster reads this id as an int32, and the index as a string.
            configuration
                    .put("super_pod_id", (int) place.id())
                    .put("server_index", Integer.toString(place.serverIndex()));
            // Its scheduler writes this one, and its operator reads it for MindIE jobs.
            annotations.put("super-pod-id", Integer.toString((int) place.id()));
        });
        annotations.putAll(Map.of(
                "huawei.com/" + family,
                VendorChipNames.byNode(chips, catalog),
                VendorChipNames.GIVEN,
                VendorChipNames.of(chips, catalog),
                "ascend.kubectl.kubernetes.io/ascend-" + family.replaceFirst("^Ascend", "") + "-configuration",
                configuration.toString()));
        return annotations;
    }

    private static void describe(Chip chip, ObjectNode device) {
        device.put("device_id", Integer.toString(chip.index()))
                .put("device_ip", requireNonNullElse(chip.address(), ""));
        Optional.ofNullable(chip.superPod())
                .ifPresent(place -> device.put("super_device_id", Long.toString(place.sdid())));
    }
}
