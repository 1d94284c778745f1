package io.ascenddra.controller.steering;

import static io.ascenddra.controller.TestClaims.ask;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ChipMode;
import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.DeviceState;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpreadTest {
    private static final String CHIPS = "npu.ascend-dra.io/chip-packing: spread";
    private static final String NODES = "npu.ascend-dra.io/node-packing: spread";

    private Steering steering = Steering.resuming(Map.of());

    /** Reconciles once, and returns each node's seats by chip. A share that is not spread takes no seat. */
    private List<Map<Integer, Integer>> seats(List<TestNode> nodes, String spread, String... pods) {
        return seatsByDevice(
                        nodes,
                        ask("share", 1, spread.isEmpty() ? "memory: 1Gi" : "memory: 1Gi, seats: 1", "true"),
                        spread,
                        pods)
                .stream()
                .map(seats -> seats.entrySet().stream()
                        .collect(toMap(seat -> seat.getKey().chip(), Map.Entry::getValue)))
                .toList();
    }

    private List<Map<DeviceName, Integer>> seatsByDevice(
            List<TestNode> nodes, String ask, String spread, String... pods) {
        List<NodeDevices> built = nodes.stream().map(TestNode::build).toList();
        List<PodDemand> pending = Stream.of(pods)
                .map(name -> TestClaims.demand(
                        TestClaims.pod(name, spread, "", TestClaims.UNSCHEDULABLE),
                        TestClaims.claim(name, ask),
                        TestClaims.RESOLVER))
                .toList();
        steering = steering.next(
                new ClusterSnapshot(
                        TestNode.V1_34,
                        built,
                        pending,
                        Set.of("default-scheduler"),
                        Instant.EPOCH,
                        Instant.EPOCH,
                        List.of()),
                TestClaims.MATCHER,
                Instant.EPOCH);
        return built.stream().map(steering::seatsOf).toList();
    }

    private static TestNode node(String name) {
        return TestNode.of(3, "910B4").named(name);
    }

    @Test
    void sharesThatSpreadOverChipsFillOneNodeEvenly() {
        assertThat(seats(List.of(node("a"), node("b")), CHIPS, "p", "q", "r", "s"))
                .containsExactly(Map.of(0, 2, 1, 1, 2, 1), Map.of());
    }

    @Test
    void sharesThatSpreadOverNodesStillShareAChipOnEach() {
        assertThat(seats(List.of(node("a"), node("b")), NODES, "p", "q", "r", "s"))
                .containsExactly(Map.of(0, 2), Map.of(0, 2));
    }

    @Test
    void aPodWhoseSeatWasTakenGetsTheOneThatWasLeft() {
        seats(List.of(node("a")), CHIPS, "p", "q");

        assertThat(seats(List.of(node("a").seated("share-1")), CHIPS, "q")).containsExactly(Map.of(0, 1, 1, 1));
    }

    @Test
    void spreadVnpusEachGetTheSmallestFreeDeviceOnTheEmptiestChipAndOpenNoChip() {
        TestNode node = node("a").allocated("vnpu-0-vir10-3c-16g-0", "card-2");
        String ask = ask("partition", 1, "memory: 10Gi, seats: 1", "true");

        assertThat(seatsByDevice(List.of(node), ask, CHIPS, "p", "q", "r", "too-many")
                        .get(0)
                        .keySet())
                .map(DeviceName::toString)
                .containsExactlyInAnyOrder("vnpu-1-vir10-3c-16g-0", "vnpu-1-vir10-3c-16g-1", "vnpu-0-vir10-3c-16g-1");
        assertThat(steering.modesOf(node.build()).values()).containsOnly(ChipMode.EXCLUSIVE);
    }

    @Test
    void aShareThatTakesNoSeatIsGivenNone() {
        assertThat(seats(List.of(node("a").allocated("share-1")), "", "p")).containsExactly(Map.of());
    }

    @Test
    void aVnpuTriesAChipThatIsSplitBeforeAnIdleOne() {
        List<Device> devices = node("a")
                .allocated("vnpu-2-vir05-1c-8g-0")
                .slices()
                .get(0)
                .getSpec()
                .getDevices();

        assertThat(devices)
                .map(Device::getName)
                .containsSubsequence("vnpu-2-vir05-1c-8g-1", "vnpu-0-vir05-1c-8g-0", "vnpu-2-vir10-3c-16g-0");
    }

    @Test
    void sharesSpreadWithSteeringOffWhileEveryDeviceStaysAllocatable() {
        TestNode node = node("a").on(TestNode.V1_37);

        assertThat(seats(List.of(node), CHIPS, "p", "q")).containsExactly(Map.of(0, 1, 1, 1));
        assertThat(DeviceAvailability.of(new NodeSliceInput(
                        node.build(), steering.modesOf(node.build()), steering.seatsOf(node.build()), false)))
                .allMatch(state -> state.withheld() == null)
                .filteredOn(state -> state.device().isDivisible())
                .map(DeviceState::seats)
                .containsExactly(1, 1, 0);
    }
}
