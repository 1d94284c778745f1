package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ChipMode;
import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.DeviceState;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.device.Withheld;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.api.node.Reset;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.steering.Steering;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeviceAvailabilityTest {
    private static List<String> allocatable(List<DeviceState> states) {
        return states.stream()
                .filter(state -> state.withheld() == null)
                .map(state -> state.name().toString())
                .toList();
    }

    private static List<String> allocatable(TestNode node, Map<Integer, ChipMode> modes) {
        return allocatable(DeviceAvailability.of(new NodeSliceInput(node.build(), modes, Map.of(), false)));
    }

    @Test
    void onlyOneKindOfAChipsDevicesIsAllocatableAtATime() {
        TestNode node = TestNode.of(1, "910B4");
        assertThat(allocatable(node, Map.of(0, ChipMode.EXCLUSIVE)))
                .hasSize(10)
                .contains("card-0")
                .doesNotContain("share-0");
        assertThat(allocatable(node, Map.of(0, ChipMode.OPEN))).containsExactly("share-0");
        assertThat(allocatable(node, Map.of(0, ChipMode.CLOSING))).isEmpty();
    }

    @Test
    void withoutSteeringEverythingIsAllocatable() {
        assertThat(TestNode.of(1, "910B4").settings("steering: false").states())
                .allMatch(state -> state.withheld() == null);
    }

    @Test
    void anOrdinaryAllocationChangesNoDeviceState() {
        TestNode busy = TestNode.of(2, "910B4")
                .allocated("card-1", "vnpu-0-vir10-3c-16g-0", "vnpu-0-vir05-1c-8g-0")
                .prepared("0", "card-1", null)
                .prepared("1", "vnpu-0-vir10-3c-16g-0", 100)
                .with(new Vnpu(0, 100, "vir10_3c_16g", null, false));
        assertThat(busy.states()).isEqualTo(TestNode.of(2, "910B4").states());
    }

    @Test
    void devicesAreWithheldAndNotRemovedWhileThePluginIsDownOrTheChipIsUnhealthy() {
        assertThat(TestNode.of(1, "910B4").stopped().states())
                .hasSize(11)
                .allMatch(state -> state.withheld().message().contains("not serving"));
        assertThat(allocatable(TestNode.of(2, "910B4").faulty(0, "alarm").states()))
                .contains("card-1")
                .noneMatch(name -> name.matches("(card|vnpu)-0.*"));
    }

    @Test
    void devicesThatOverlapAForeignVnpuAreWithheld() {
        TestNode node = TestNode.of(1, "910B4").with(new Vnpu(0, 100, "vir10_4c_16g_m", null, true));
        assertThat(allocatable(node.states())).containsExactly("vnpu-0-vir10-3c-16g-nm-0", "vnpu-0-vir10-3c-16g-nm-1");
    }

    @Test
    void aCardStillPreparedForADeletedClaimIsWithheld() {
        assertThat(allocatable(
                        TestNode.of(1, "910B4").prepared("gone", "card-0", null).states()))
                .isEmpty();
        assertThat(allocatable(TestNode.of(1, "910B4")
                        .on(TestNode.GATES_OFF)
                        .prepared("gone", "card-0", null)
                        .states()))
                .isEmpty();
    }

    @Test
    void halfEmptyVGroupsWithholdWhatTheCountersWouldAllow() {
        TestNode node = TestNode.of(1, "310P3").allocated("vnpu-0-vir01-0", "vnpu-0-vir01-1");
        for (int i = 0; i < 2; i++) {
            node.prepared("" + i, "vnpu-0-vir01-" + i, 100 + i).with(new Vnpu(0, 100 + i, "vir01", i, false));
        }
        assertThat(allocatable(node.states())).contains("vnpu-0-vir02-1c-0");
        assertThat(allocatable(node.allocated("vnpu-0-vir04-3c-0").states()))
                .contains("vnpu-0-vir01-2")
                .doesNotContain("vnpu-0-vir02-1c-0");
    }

    @Test
    void aSharedChipKeepsItsSiblingChipFromBeingSplit() {
        TestNode duo = new TestNode(Fixtures.chips(2, "310P3", 2));
        assertThat(allocatable(duo, Map.of(0, ChipMode.OPEN, 1, ChipMode.EXCLUSIVE)))
                .containsExactlyInAnyOrder("share-0", "card-1");
    }

    @Test
    void anUnknownModelAndOneThatTheSettingsKeepWholeAreCardsWithoutCounters() {
        for (String model : List.of("A3", "999X")) {
            assertThat(TestNode.of(1, model)
                            .settings("models: {A3: {partitions: false, shares: false}}")
                            .states())
                    .singleElement()
                    .matches(state -> state.withheld() == null && !state.counted());
        }
    }

    /** An A3 used to have only cards, and an allocated device must not change its pool at an upgrade. */
    @Test
    void theSharesAndVnpusOfAFullA3ServerFitOnePool() {
        TestNode node = TestNode.of(16, "A3");

        assertThat(node.states()).hasSize(16 * (1 + 1 + 4 + 2));
        assertThat(node.build().layout().pools()).hasSize(1);
    }

    @Test
    void theFixedLayoutHasCardsAndWhatTheSettingsFix() {
        TestNode node = TestNode.of(4, "910B4").on(TestNode.GATES_OFF).settings("""
                fixedChips:
                  - {chips: [0], templates: [vir10_3c_16g, vir05_1c_8g]}
                  - {chips: [1], shares: 2}
                  - {chips: [2], templates: [vir02]}
                  - {chips: [3], nodes: [another], shares: 2}
                """);
        assertThat(allocatable(node.states()))
                .containsExactly("card-3", "share-1-0", "share-1-1", "vnpu-0-vir05-1c-8g-0", "vnpu-0-vir10-3c-16g-0");
        assertThat(node.states())
                .extracting(DeviceState::withheld)
                .contains(new Withheld(
                        Withheld.Reason.FIXED_CHIPS, "settings.fixedChips asks what this model cannot do"));
    }

    @Test
    void aChipThatIsNewlyFixedWaitsForItsOldClaim() {
        assertThat(allocatable(TestNode.of(1, "910B4")
                        .settings("fixedChips: [{shares: 2}]")
                        .allocated("card-0")
                        .states()))
                .isEmpty();
    }

    @Test
    void whileAdminAccessIsPendingAnAllocatedCardHasNoCountersAndItsPartitionsAreWithheld() {
        NodeDevices node = TestNode.of(2, "910B4").allocated("card-0").build();
        List<DeviceState> states = DeviceAvailability.of(
                new NodeSliceInput(node, Steering.resuming(Map.of()).modesOf(node), Map.of(), true));
        assertThat(states)
                .filteredOn(state -> !state.counted())
                .extracting(DeviceState::name)
                .containsExactly(new DeviceName.Card(0));
        assertThat(allocatable(states))
                .contains("card-0", "vnpu-1-vir05-1c-8g-0")
                .noneMatch(name -> name.startsWith("vnpu-0"));
    }

    @Test
    void eachWithheldDeviceHasACodeBesideItsMessage() {
        assertThat(Stream.of(
                                TestNode.of(1, "A3").stopped(),
                                TestNode.of(1, "A3").beside("huawei.com/Ascend910"),
                                TestNode.of(1, "A3").faulty(0, "alarm"),
                                TestNode.of(1, "A3").labelled(ChipLabels.key(0), "rma"))
                        .map(node -> node.slices()
                                .get(0)
                                .getSpec()
                                .getDevices()
                                .get(0)
                                .getAttributes())
                        .map(attributes -> attributes.get("withheldReason").getString() + ": "
                                + attributes.get("withheldBecause").getString()))
                .containsExactly(
                        "PluginNotServing: the node's plugin is not serving",
                        "ConflictingPlugin: another device plugin offers huawei.com/Ascend910",
                        "Unhealthy: alarm",
                        "OutOfService: an operator took it out of service: rma");
    }

    @Test
    void onlyTheChipsOfAResetThatIsUnderWayAreWithheld() {
        TestNode node = TestNode.of(4, "910B4").withReset(Reset.Phase.FAILED, 0).withReset(Reset.Phase.BOOTING, 2, 3);

        assertThat(node.states())
                .filteredOn(
                        state -> state.withheld() != null && state.withheld().reason() == Withheld.Reason.RESETTING)
                .map(state -> state.device().chip().index())
                .containsOnly(2, 3);
    }
}
