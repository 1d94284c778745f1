package io.ascenddra.controller.steering;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ChipMode;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.device.SliceDevices;
import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.PendingPod;
import io.ascenddra.controller.cache.SteeredAsk;
import io.ascenddra.controller.slices.NodeSlices;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SteeringTest {
    private static final SelectorEvaluator SELECTORS = new SelectorEvaluator();
    private static final NodeConstraints ANYWHERE = new NodeConstraints(Map.of(), List.of(), List.of());
    private static final PendingPod WANTS_CARDS =
            new PendingPod(new PodRef("ml", "big", "big"), ANYWHERE, List.of(), Set.of(DeviceType.CARD), false, true);

    private Steering steering = Steering.START;
    private List<NodeDevices> sites = List.of(TestNode.of(2, "910B4").build());
    private Instant now = Instant.EPOCH.plusSeconds(100);
    private Instant lastAllocation = Instant.EPOCH;

    private static PendingPod pod(
            String name, boolean unschedulable, NodeConstraints reach, int count, String memory, String... selectors) {
        SteeredAsk ask = new SteeredAsk.Shares(List.of(selectors), count, new ShareSize(0, Bytes.parse(memory)), null);
        return new PendingPod(
                new PodRef("ml", name, name),
                reach,
                List.of(List.of(ask)),
                Set.of(DeviceType.SHARE),
                false,
                unschedulable);
    }

    private static PendingPod pod(String name, String memory, String... selectors) {
        return pod(name, true, ANYWHERE, 1, memory, selectors);
    }

    /** Lets time pass, runs a round, and returns each chip's gate by its first letter, with a space between nodes. */
    private String after(int millis, PendingPod... waiting) {
        now = now.plusMillis(millis);
        steering =
                steering.next(sites, new ClusterSnapshot(List.of(), List.of(waiting), lastAllocation), SELECTORS, now);
        return sites.stream()
                .map(site -> new TreeMap<>(steering.gatesOf(site))
                        .values().stream()
                                .map(gate -> gate.name().substring(0, 1))
                                .collect(joining()))
                .collect(joining(" "));
    }

    private PendingPod closeBesideAnUndecidedPod() {
        after(0, pod("gone", "1Gi"));
        PendingPod undecided = pod("p", false, ANYWHERE, 1, "29Gi");
        after(0, undecided);
        after(0, undecided);
        return undecided;
    }

    private List<String> during(int seconds, List<PendingPod> waiting) {
        return IntStream.range(0, 4 * seconds)
                .mapToObj(i -> after(250, waiting.toArray(PendingPod[]::new)))
                .toList();
    }

    @Test
    void aChipOpensOnlyForAShareThatFitsNoOpenChip() {
        PendingPod[] pods =
                IntStream.range(0, 21).mapToObj(i -> pod("p" + i, "1Gi")).toArray(PendingPod[]::new);
        assertThat(after(0)).isEqualTo("EE");
        assertThat(after(0, Arrays.copyOf(pods, 20))).isEqualTo("OE");
        assertThat(after(0, pods)).isEqualTo("OO");
    }

    @Test
    void aShareThatCanFitNowhereOpensNothing() {
        assertThat(after(
                        0,
                        pod("huge", "29Gi"),
                        pod("picky", "1Gi", "device.attributes['npu.ascend-dra.io'].model == '310P3'")))
                .isEqualTo("EE");
    }

    @Test
    void theChipThatOpensIsIdleHealthyAndAcceptedByTheSelectors() {
        sites = List.of(TestNode.of(5, "910B4")
                .allocated("card-0", "vnpu-1-vir05-1c-8g-0")
                .faulty(2, "alarm")
                .build());
        assertThat(after(0, pod("a", "1Gi", "device.attributes['npu.ascend-dra.io'].index != 3")))
                .isEqualTo("EEEEO");
    }

    @Test
    void theNodeIsOneThatThePodCanUseAndOtherwiseTheFullest() {
        sites = List.of(
                TestNode.of(2, "910B4").named("a").build(),
                TestNode.of(2, "910B4").named("b").allocated("card-1").build());
        assertThat(after(0, pod("p", "1Gi"))).isEqualTo("EE OE");
        assertThat(after(
                        0,
                        pod("p", "1Gi"),
                        pod("q", true, new NodeConstraints(Map.of("name", "a"), List.of(), List.of()), 1, "1Gi")))
                .isEqualTo("OE OE");
    }

    @Test
    void twoSharesOfOnePodGetTwoChipsOfOneNode() {
        assertThat(after(0, pod("p", true, ANYWHERE, 2, "1Gi"))).isEqualTo("OO");
    }

    @Test
    void aChipClosesHalfASecondAfterItsWithheldShareIsPublished() {
        sites = List.of(TestNode.of(1, "910B4").allocated("share-0").build());
        assertThat(after(0)).isEqualTo("O");
        sites = List.of(TestNode.of(1, "910B4").build());
        assertThat(after(0)).isEqualTo("C");
        assertThat(after(5000)).as("the write took 5 s").isEqualTo("C");
        assertThat(after(499)).isEqualTo("C");
        assertThat(after(1)).isEqualTo("E");
    }

    @Test
    void aClosingChipWaitsForADecisionInFlightAndOpensAgainIfItLands() {
        PendingPod undecided = closeBesideAnUndecidedPod();
        assertThat(after(11_000, undecided)).isEqualTo("CE");
        sites = List.of(TestNode.of(2, "910B4").allocated("share-0").build());
        assertThat(after(0)).isEqualTo("OE");
    }

    @Test
    void aPodThatNoSchedulerAnswersDoesNotKeepAChipClosingForEver() {
        PendingPod undecided = closeBesideAnUndecidedPod();
        assertThat(after(16_000, undecided)).isEqualTo("EE");
    }

    @Test
    void aClosingWhoseWriteFailedStartsAgain() {
        after(0, pod("gone", "1Gi"));
        Steering published = steering;
        after(0);
        steering = steering.unpublishedOn(Set.of("node-1"), published);
        after(1000);
        assertThat(after(1000)).isEqualTo("CE");
    }

    @Test
    void aPodThatKeepsWaitingIsTriedOnAnotherNodeUnlessTheSchedulerIsJustBusy() {
        sites = List.of(
                TestNode.of(2, "910B4").named("a").build(),
                TestNode.of(2, "910B4").named("b").build());
        PendingPod pod = pod("p", "1Gi");
        assertThat(after(0, pod)).isEqualTo("OE EE");
        lastAllocation = now.plusMillis(2000);
        assertThat(after(3000, pod)).isEqualTo("OE EE");
        assertThat(after(1500, pod)).isEqualTo("CE OE");
    }

    @ParameterizedTest
    @CsvSource({"1, true", "2, true", "5, true", "1, false", "2, false"})
    void podsThatCanNeverRunStarveNeitherThemselvesNorAClaimForEveryCard(int stuck, boolean answered) {
        sites = List.of(TestNode.of(8, "910B4").build());
        List<PendingPod> waiting = new ArrayList<>(List.of(WANTS_CARDS));
        for (int i = 0; i < stuck; i++) {
            waiting.add(pod("p" + i, answered, ANYWHERE, 1, "20Gi"));
            during(7, waiting);
        }
        during(120, waiting);
        assertThat(during(60, waiting)).contains("EEEEEEEE").anyMatch(gates -> gates.contains("O"));
    }

    @Test
    void aPodThatCannotRunDoesNotHoldTheRoomThatALaterOneNeeds() {
        PendingPod stuck = pod("old", "20Gi");
        during(10, List.of(stuck));
        assertThat(after(0, stuck, pod("new", true, ANYWHERE, 2, "20Gi"))).isEqualTo("OO");
    }

    @Test
    void aNewLeaderClosesWhatTheOldOneLeftOpenOrClosing() {
        sites = List.of(TestNode.of(3, "910B4").build());
        NodeSliceInput left = new NodeSliceInput(
                sites.get(0), Map.of(0, ChipMode.OPEN, 1, ChipMode.CLOSING, 2, ChipMode.EXCLUSIVE), Map.of(), false);
        steering = Steering.resuming(Map.of(
                sites.get(0).name(),
                SliceDevices.chipsThatMayBeOpen(NodeSlices.of(left).build().get(0))));
        assertThat(after(0)).isEqualTo("CCE");
    }
}
