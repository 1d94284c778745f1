package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceTaint;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TaintsTest {
    private static List<String> effects(TestNode node, String name) {
        return node.slices().get(0).getSpec().getDevices().stream()
                .filter(device -> device.getName().equals(name))
                .flatMap(device -> device.getTaints().stream())
                .map(DeviceTaint::getEffect)
                .toList();
    }

    @Test
    void onlyABrokenChipEvictsAndOnlyIfThatIsAskedFor() {
        TestNode node = TestNode.of(4, "910B4").broken(0).faulty(1, "ailing").labelled(ChipLabels.key(2), "rma");
        assertThat(effects(node, "card-0")).containsExactly("NoSchedule");

        node.settings("health: {evict: true}");
        assertThat(Stream.of("card-0", "share-0", "card-1", "card-2", "card-3").map(device -> effects(node, device)))
                .containsExactly(
                        List.of("NoExecute"), List.of("NoExecute"), List.of("NoSchedule"), List.of(), List.of());
    }
}
