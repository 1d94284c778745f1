package io.ascenddra.controller.steering;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ChipMode;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.PendingPod;
import io.ascenddra.controller.cache.SteeredAsk;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpreadTest {
    private static final SelectorEvaluator SELECTORS = new SelectorEvaluator();
    private static final Packing CHIPS = new Packing(false, true);
    private static final Packing NODES = new Packing(true, false);

    private Steering steering = Steering.START;

    private static PendingPod pod(String name, SteeredAsk ask) {
        return new PendingPod(
                new PodRef("ml", name, name),
                new NodeConstraints(Map.of(), List.of(), List.of()),
                List.of(List.of(ask)),
                Set.of(DeviceType.SHARE),
                false,
                true);
    }

    /** Runs a round, and returns each node's seats by chip. */
    private List<Map<Integer, Integer>> seats(List<TestNode> nodes, Packing seating, String... pods) {
        return seatsByDevice(nodes, new SteeredAsk.Shares(List.of(), 1, new ShareSize(0, Bytes.GIB), seating), pods)
                .stream()
                .map(seats -> seats.entrySet().stream()
                        .collect(toMap(seat -> seat.getKey().chip(), Map.Entry::getValue)))
                .toList();
    }

    private List<Map<DeviceName, Integer>> seatsByDevice(List<TestNode> nodes, SteeredAsk ask, String... pods) {
        List<NodeDevices> sites = nodes.stream().map(TestNode::build).toList();
        List<PendingPod> waiting = Stream.of(pods).map(name -> pod(name, ask)).toList();
        steering =
                steering.next(sites, new ClusterSnapshot(List.of(), waiting, Instant.EPOCH), SELECTORS, Instant.EPOCH);
        return sites.stream().map(steering::seatsOf).toList();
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
    void vnpusThatSpreadAreEachGivenTheSmallestFreePlaceOnTheEmptiestChipAndOpenNone() {
        TestNode node = node("a").allocated("vnpu-0-vir10-3c-16g-0", "card-2");
        SteeredAsk ask = new SteeredAsk.Vnpus(List.of(), 1, Map.of("memory", 10L << 30), CHIPS);

        assertThat(seatsByDevice(List.of(node), ask, "p", "q", "r", "too-many")
                        .get(0)
                        .keySet())
                .map(DeviceName::toString)
                .containsExactlyInAnyOrder("vnpu-1-vir10-3c-16g-0", "vnpu-1-vir10-3c-16g-1", "vnpu-0-vir10-3c-16g-1");
        assertThat(steering.gatesOf(node.build()).values()).containsOnly(ChipMode.EXCLUSIVE);
    }

    @Test
    void aShareThatTakesNoSeatIsGivenNone() {
        assertThat(seats(List.of(node("a").allocated("share-1")), null, "p")).containsExactly(Map.of());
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
}
