package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ChipMode;
import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.DeviceState;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.steering.Steering;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeviceAvailabilityTest {
    private static List<String> offered(List<DeviceState> offers) {
        return offers.stream()
                .filter(offer -> offer.withheldBecause() == null)
                .map(offer -> offer.device().toString())
                .toList();
    }

    private static List<String> offered(TestNode site, Map<Integer, ChipMode> gates) {
        return offered(DeviceAvailability.of(new NodeSliceInput(site.build(), gates, Map.of(), false)));
    }

    @Test
    void aChipOffersOneKindAtATime() {
        TestNode site = TestNode.of(1, "910B4");
        assertThat(offered(site, Map.of(0, ChipMode.EXCLUSIVE)))
                .hasSize(10)
                .contains("card-0")
                .doesNotContain("share-0");
        assertThat(offered(site, Map.of(0, ChipMode.OPEN))).containsExactly("share-0");
        assertThat(offered(site, Map.of(0, ChipMode.CLOSING))).isEmpty();
    }

    @Test
    void withoutSteeringEverythingIsOnOffer() {
        assertThat(TestNode.of(1, "910B4").settings("steering: false").offers())
                .allMatch(offer -> offer.withheldBecause() == null);
    }

    @Test
    void anOrdinaryAllocationChangesNoOffer() {
        TestNode busy = TestNode.of(2, "910B4")
                .allocated("card-1", "vnpu-0-vir10-3c-16g-0", "vnpu-0-vir05-1c-8g-0")
                .prepared("0", "card-1", null)
                .prepared("1", "vnpu-0-vir10-3c-16g-0", 100)
                .with(new Vnpu(0, 100, "vir10_3c_16g", null, false));
        assertThat(busy.offers()).isEqualTo(TestNode.of(2, "910B4").offers());
    }

    @Test
    void nothingIsOfferedOrRemovedWhileThePluginIsAwayOrTheChipIsFaulty() {
        assertThat(TestNode.of(1, "910B4").stopped().offers())
                .hasSize(11)
                .allMatch(offer -> offer.withheldBecause().contains("not serving"));
        assertThat(offered(TestNode.of(2, "910B4").faulty(0, "alarm").offers()))
                .contains("card-1")
                .noneMatch(name -> name.matches("(card|vnpu)-0.*"));
    }

    @Test
    void whatAForeignVnpuLeavesNoRoomForIsWithheld() {
        TestNode site = TestNode.of(1, "910B4").with(new Vnpu(0, 100, "vir10_4c_16g_m", null, true));
        assertThat(offered(site.offers())).containsExactly("vnpu-0-vir10-3c-16g-nm-0", "vnpu-0-vir10-3c-16g-nm-1");
    }

    @Test
    void aCardStillPreparedForAClaimThatIsGoneIsWithheld() {
        assertThat(offered(
                        TestNode.of(1, "910B4").prepared("gone", "card-0", null).offers()))
                .isEmpty();
        assertThat(offered(TestNode.of(1, "910B4")
                        .on(TestNode.GATES_OFF)
                        .prepared("gone", "card-0", null)
                        .offers()))
                .isEmpty();
    }

    @Test
    void strandedVGroupsWithholdWhatTheCountersWouldAllow() {
        TestNode site = TestNode.of(1, "310P3").allocated("vnpu-0-vir01-0", "vnpu-0-vir01-1");
        for (int i = 0; i < 2; i++) {
            site.prepared("" + i, "vnpu-0-vir01-" + i, 100 + i).with(new Vnpu(0, 100 + i, "vir01", i, false));
        }
        assertThat(offered(site.offers())).contains("vnpu-0-vir02-1c-0");
        assertThat(offered(site.allocated("vnpu-0-vir04-3c-0").offers()))
                .contains("vnpu-0-vir01-2")
                .doesNotContain("vnpu-0-vir02-1c-0");
    }

    @Test
    void aSharedChipKeepsItsDuoTwinFromBeingSplit() {
        TestNode duo = new TestNode(Fixtures.chips(2, "310P3", 2));
        assertThat(offered(duo, Map.of(0, ChipMode.OPEN, 1, ChipMode.EXCLUSIVE)))
                .containsExactly("share-0", "card-1");
    }

    @Test
    void a3AndUnknownModelsAreOfferedWholeWithoutCountersUnlessTheSettingsSayOtherwise() {
        for (String model : List.of("A3", "999X")) {
            assertThat(TestNode.of(1, model).offers())
                    .singleElement()
                    .matches(offer -> offer.withheldBecause() == null && !offer.counted());
        }
        assertThat(TestNode.of(1, "A3").settings("models: {A3: {shares: true}}").offers())
                .hasSize(2);
    }

    @Test
    void theFixedLayoutHasCardsAndWhatTheSettingsFix() {
        TestNode site = TestNode.of(4, "910B4").on(TestNode.GATES_OFF).settings("""
                fixedChips:
                  - {chips: [0], templates: [vir10_3c_16g, vir05_1c_8g]}
                  - {chips: [1], shares: 2}
                  - {chips: [2], templates: [vir02]}
                  - {chips: [3], nodes: [another], shares: 2}
                """);
        assertThat(offered(site.offers()))
                .containsExactly("vnpu-0-vir05-1c-8g-0", "vnpu-0-vir10-3c-16g-0", "share-1-0", "share-1-1", "card-3");
        assertThat(site.offers())
                .extracting(DeviceState::withheldBecause)
                .contains("settings.fixedChips asks what this model cannot do");
    }

    @Test
    void aChipThatIsNewlyFixedWaitsForItsOldClaim() {
        assertThat(offered(TestNode.of(1, "910B4")
                        .settings("fixedChips: [{shares: 2}]")
                        .allocated("card-0")
                        .offers()))
                .isEmpty();
    }

    @Test
    void whileAdminAccessWaitsAHeldCardHasNoCountersAndItsPartitionsAreWithheld() {
        NodeDevices site = TestNode.of(2, "910B4").allocated("card-0").build();
        List<DeviceState> offers =
                DeviceAvailability.of(new NodeSliceInput(site, Steering.START.gatesOf(site), Map.of(), true));
        assertThat(offers)
                .filteredOn(offer -> !offer.counted())
                .extracting(DeviceState::device)
                .containsExactly(new DeviceName.Card(0));
        assertThat(offered(offers))
                .contains("card-0", "vnpu-1-vir05-1c-8g-0")
                .noneMatch(name -> name.startsWith("vnpu-0"));
    }
}
