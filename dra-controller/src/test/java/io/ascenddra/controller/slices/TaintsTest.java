package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.placement.AllocatorProfile;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceTaint;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            device: card-0                                               | NoSchedule | true
            driver: npu.ascend-dra.io, pool: node-1/npu-0, device: card-0 | NoExecute  | true
            device: card-0                                               | None       | false
            pool: node-2/npu-0, device: card-0                           | NoSchedule | false
            pool: node-1/npu-1, device: card-0                           | NoSchedule | false
            driver: gpu.example.com, device: card-0                      | NoSchedule | false
            device: share-0                                              | NoSchedule | false
            pool: node-1/npu-0                                           | NoSchedule | false
            """)
    void aRuleOnACardTaintsTheOtherDevicesOfItsChip(String selector, String effect, boolean spreads) {
        TestNode node = TestNode.of(2, "910B4").withTaintRule(selector, effect);

        assertThat(List.of("share-0", "vnpu-0-vir05-1c-8g-3"))
                .allSatisfy(
                        device -> assertThat(effects(node, device)).isEqualTo(spreads ? List.of(effect) : List.of()));
        assertThat(List.of("card-0", "card-1", "share-1"))
                .allSatisfy(device -> assertThat(effects(node, device)).isEmpty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {key: other, operator: Exists}                     | share-1
            {key: repair, value: psu}                          | share-1
            {key: repair, operator: Exists, effect: NoExecute} | share-1
            {key: repair, value: fan}                          | share-0
            {operator: Exists}                                 | share-0
            """)
    void onlyAShareThatToleratesTheTaintOfACardIsPlacedOnItsChip(String toleration, String device) {
        Demand demand = TestClaims.RESOLVER.resolve(
                Demand.of(TestClaims.claim("c", "deviceClassName: share, tolerations: [%s]".formatted(toleration))),
                new CostBudget());
        NodeDevices node = TestNode.of(2, "910B4")
                .withTaintRule("device: card-0", "NoSchedule")
                .build();

        Placement placement = new PlacementSimulator(TestClaims.MATCHER, AllocatorProfile.OLDEST)
                .place(demand, node, DeviceOrder.SCHEDULER, new CostBudget());

        assertThat(((Placement.Fits) placement).assignments().get(0).device().name())
                .hasToString(device);
    }
}
