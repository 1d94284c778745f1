package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.capacity.Utilization;
import io.ascenddra.allocation.placement.AllocatorProfile;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCapacity;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OversellTest {
    private static TestNode node() {
        return TestNode.of(2, "910B4")
                .on(TestNode.V1_37)
                .settings("{oversell: [{nodes: [node-1], cores: 1.5}], fixedChips: [{chips: [1], shares: 2}]}");
    }

    private static DeviceCapacity capacity(TestNode node, String device, String name) {
        return node.slices().stream()
                .flatMap(slice -> slice.getSpec().getDevices().stream())
                .filter(found -> found.getName().equals(device))
                .findFirst()
                .orElseThrow()
                .getCapacity()
                .get(name);
    }

    private static boolean fits(TestNode node, int cores, String condition) {
        Demand demand = TestClaims.RESOLVER.resolve(
                Demand.of(TestClaims.claim(
                        "c",
                        TestClaims.ask("share", 1, "memory: 1Gi, cores: " + cores, "npu.index == 0 && " + condition))),
                CostBudget.untimed());
        return new PlacementSimulator(TestClaims.MATCHER, AllocatorProfile.OLDEST)
                        .place(demand, node.build(), DeviceOrder.SCHEDULER, CostBudget.untimed())
                instanceof Placement.Fits;
    }

    @Test
    void onlyTheCoresOfTheNamedNodesShareDevicesAreAmplified() {
        assertThat(capacity(node(), "share-0", "cores").getValue()).hasToString("150");
        assertThat(capacity(node(), "share-0", "cores")
                        .getRequestPolicy()
                        .getValidRange()
                        .getMax())
                .hasToString("100");
        assertThat(capacity(node(), "share-0", "memory").getValue()).hasToString("28Gi");
        assertThat(capacity(node(), "card-0", "cores").getValue()).hasToString("100");
        assertThat(capacity(node(), "share-1-0", "cores").getValue()).hasToString("50");
        assertThat(capacity(node().named("node-2"), "share-0", "cores").getValue())
                .hasToString("100");
    }

    @Test
    void sharesAddUpToTheOfferAndOneTakesAChipAtMost() {
        assertThat(fits(node(), 101, "true")).isFalse();
        assertThat(fits(node().allocated(Map.of("cores", 100L), "share-0"), 50, "true"))
                .isTrue();
        assertThat(fits(node().allocated(Map.of("cores", 100L), "share-0"), 51, "true"))
                .isFalse();
    }

    @Test
    void aSelectorSeesThePublishedCores() {
        String notOversold = "device.capacity['npu.ascend-dra.io'].cores.compareTo(quantity('100')) <= 0";

        assertThat(fits(node(), 1, notOversold)).isFalse();
        assertThat(fits(node().named("node-2"), 1, notOversold)).isTrue();
    }

    @Test
    void scoringCountsAChipAsFullOnlyAtItsOffer() {
        NodeAllocations held =
                node().allocated(Map.of("cores", 75L), "share-0").build().held();

        assertThat(Utilization.ofChip(held, held.chips().get(0))).isEqualTo(0.5);
    }
}
