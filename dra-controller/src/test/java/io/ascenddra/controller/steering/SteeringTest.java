package io.ascenddra.controller.steering;

import static io.ascenddra.controller.TestClaims.ask;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ChipMode;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.slices.NodeSlices;
import io.ascenddra.controller.slices.SliceDevices;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SteeringTest {
    private static final String ANYWHERE = "";
    private static final PodDemand WANTS_CARDS =
            podWith("big", true, ANYWHERE, "{name: npu, exactly: {deviceClassName: card}}");

    private final List<String> log = new ArrayList<>();
    private ClusterFeatures features = TestNode.V1_34;
    private Steering steering = Steering.resuming(Map.of());
    private List<NodeDevices> nodes = List.of(TestNode.of(2, "910B4").build());
    private Instant now = Instant.EPOCH.plusSeconds(100);
    private Instant lastAllocation = Instant.EPOCH;

    private static PodDemand podWith(String name, boolean unschedulable, String spec, String requests) {
        return TestClaims.demand(
                TestClaims.pod(name, "", spec, unschedulable ? TestClaims.UNSCHEDULABLE : ""),
                TestClaims.claimOf(name, "requests: [" + requests + "]"),
                TestClaims.RESOLVER);
    }

    private static PodDemand pod(
            String name, boolean unschedulable, String spec, int count, String memory, String... selectors) {
        return podWith(
                name,
                unschedulable,
                spec,
                "{name: npu, exactly: {%s}}"
                        .formatted(ask(
                                "share", count, "memory: " + memory, selectors.length == 0 ? "true" : selectors[0])));
    }

    private static PodDemand pod(String name, String memory, String... selectors) {
        return pod(name, true, ANYWHERE, 1, memory, selectors);
    }

    /** Lets time pass, reconciles once, and returns each chip's mode by its first letter, with a space between nodes. */
    private String after(int millis, PodDemand... pending) {
        now = now.plusMillis(millis);
        Steering before = steering;
        steering = steering.next(
                new ClusterSnapshot(
                        features,
                        nodes,
                        List.of(pending),
                        Set.of("default-scheduler"),
                        lastAllocation,
                        Instant.EPOCH,
                        List.of()),
                TestClaims.MATCHER,
                now);
        SteeringDecision.between(before, steering).forEach(decision -> log.add(decision.toString()));
        return nodes.stream()
                .map(node -> new TreeMap<>(steering.modesOf(node))
                        .values().stream()
                                .map(mode -> mode.name().substring(0, 1))
                                .collect(joining()))
                .collect(joining(" "));
    }

    private PodDemand closeBesideAnUndecidedPod() {
        after(0, pod("gone", "1Gi"));
        PodDemand undecided = pod("p", false, ANYWHERE, 1, "29Gi");
        after(0, undecided);
        after(0, undecided);
        return undecided;
    }

    private List<String> during(int seconds, List<PodDemand> pending) {
        return IntStream.range(0, 4 * seconds)
                .mapToObj(i -> after(250, pending.toArray(PodDemand[]::new)))
                .toList();
    }

    @Test
    void aChipOpensOnlyForAShareThatFitsNoOpenChip() {
        PodDemand[] pods =
                IntStream.range(0, 21).mapToObj(i -> pod("p" + i, "1Gi")).toArray(PodDemand[]::new);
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
        nodes = List.of(TestNode.of(5, "910B4")
                .allocated("card-0", "vnpu-1-vir05-1c-8g-0")
                .faulty(2, "alarm")
                .build());
        assertThat(after(0, pod("a", "1Gi", "device.attributes['npu.ascend-dra.io'].index != 3")))
                .isEqualTo("EEEEO");
    }

    @Test
    void theNodeIsOneThatThePodCanUseAndOtherwiseTheFullest() {
        nodes = List.of(
                TestNode.of(2, "910B4").named("a").build(),
                TestNode.of(2, "910B4").named("b").allocated("card-1").build());
        assertThat(after(0, pod("p", "1Gi"))).isEqualTo("EE OE");
        assertThat(after(0, pod("p", "1Gi"), pod("q", true, "nodeSelector: {name: a}", 1, "1Gi")))
                .isEqualTo("OE OE");
    }

    @Test
    void twoSharesOfOnePodGetTwoChipsOfOneNode() {
        assertThat(after(0, pod("p", true, ANYWHERE, 2, "1Gi"))).isEqualTo("OO");
    }

    @Test
    void aChipClosesHalfASecondAfterItsWithheldShareIsPublished() {
        nodes = List.of(TestNode.of(1, "910B4").allocated("share-0").build());
        assertThat(after(0)).isEqualTo("O");
        nodes = List.of(TestNode.of(1, "910B4").build());
        assertThat(after(0)).isEqualTo("C");
        assertThat(after(5000)).as("the write took 5 s").isEqualTo("C");
        assertThat(after(499)).isEqualTo("C");
        assertThat(after(1)).isEqualTo("E");
    }

    @Test
    void aClosingChipWaitsForADecisionInFlightAndReopensIfItAllocatesAShare() {
        PodDemand undecided = closeBesideAnUndecidedPod();
        assertThat(after(11_000, undecided)).isEqualTo("CE");
        nodes = List.of(TestNode.of(2, "910B4").allocated("share-0").build());
        assertThat(after(0)).isEqualTo("OE");
    }

    @Test
    void aPodThatNoSchedulerHandlesDoesNotKeepAChipClosingForEver() {
        PodDemand undecided = closeBesideAnUndecidedPod();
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
    void aPodThatStaysPendingIsTriedOnAnotherNodeUnlessTheSchedulerIsBusy() {
        nodes = List.of(
                TestNode.of(2, "910B4").named("a").build(),
                TestNode.of(2, "910B4").named("b").build());
        PodDemand pod = pod("p", "1Gi");
        assertThat(after(0, pod)).isEqualTo("OE EE");
        lastAllocation = now.plusMillis(2000);
        assertThat(after(3000, pod)).isEqualTo("OE EE");
        assertThat(after(1500, pod)).isEqualTo("CE OE");
    }

    @ParameterizedTest
    @CsvSource({"1, true", "2, true", "5, true", "1, false", "2, false"})
    void podsThatCanNeverRunStarveNeitherThemselvesNorAClaimForEveryCard(int stuck, boolean answered) {
        nodes = List.of(TestNode.of(8, "910B4").build());
        List<PodDemand> pending = new ArrayList<>(List.of(WANTS_CARDS));
        for (int i = 0; i < stuck; i++) {
            pending.add(pod("p" + i, answered, ANYWHERE, 1, "20Gi"));
            during(7, pending);
        }
        during(120, pending);
        assertThat(during(60, pending)).contains("EEEEEEEE").anyMatch(modes -> modes.contains("O"));
    }

    @Test
    void aPodThatCannotRunDoesNotHoldTheRoomThatALaterOneNeeds() {
        PodDemand stuck = pod("old", "20Gi");
        during(10, List.of(stuck));
        assertThat(after(0, stuck, pod("new", true, ANYWHERE, 2, "20Gi"))).isEqualTo("OO");
    }

    @Test
    void aNewLeaderClosesWhatTheOldOneLeftOpenOrClosing() {
        nodes = List.of(TestNode.of(3, "910B4").build());
        NodeSliceInput left = new NodeSliceInput(
                nodes.get(0), Map.of(0, ChipMode.OPEN, 1, ChipMode.CLOSING, 2, ChipMode.EXCLUSIVE), Map.of(), false);
        steering = Steering.resuming(Map.of(
                nodes.get(0).name(),
                SliceDevices.chipsThatMayBeOpen(NodeSlices.of(left).build().get(0))));
        assertThat(after(0)).isEqualTo("CCE");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "schedulerName: absent",
                "containers: [{resources: {requests: {cpu: 1000}}}]",
                "resources: {requests: {cpu: 193}}"
            })
    void aPodThatNoSchedulerOrNodeCanRunOpensNothing(String spec) {
        assertThat(after(0, pod("p", false, spec, 2, "1Gi"))).isEqualTo("EE");
    }

    @Test
    void aPodThatTheSchedulerKeepsRefusingReleasesItsChipsAsSoonAsACardIsPending() {
        PodDemand stuck = pod("p", true, ANYWHERE, 2, "1Gi");
        during(20, List.of(stuck));

        assertThat(during(3, List.of(stuck, WANTS_CARDS))).contains("EE");
    }

    @Test
    void aPodsShareIsNotOpenedOnANodeOrAChipThatItsCardRequestRulesOut() {
        nodes = List.of(
                TestNode.of(2, "910B4").named("a").allocated("card-1").build(),
                TestNode.of(2, "910B4").named("b").build());
        String requests = "{name: s, exactly: {%s}}, {name: c, exactly: {%s}}"
                .formatted(ask("share", 1, "memory: 1Gi", "true"), ask("card", 1, "", "npu.index == 0"));

        assertThat(after(0, podWith("p", true, ANYWHERE, requests))).isEqualTo("EE EO");
    }

    @Test
    void twoRequestsOfOnePodShareAChipOnlyWhereTheSchedulerCanDoThat() {
        String requests = "{name: a, exactly: {%1$s}}, {name: b, exactly: {%1$s}}"
                .formatted(ask("share", 1, "memory: 1Gi", "true"));
        assertThat(after(0, podWith("p", true, ANYWHERE, requests))).isEqualTo("OO");

        steering = Steering.resuming(Map.of());
        features = new ClusterFeatures(true, true, new KubernetesVersion("v1.37.2"));
        assertThat(after(0, podWith("p", true, ANYWHERE, requests))).isEqualTo("OE");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "has(npu.model)",
                "!has(npu.template)",
                "npu.type.matches('(?i)[a-ᲀ]')",
                "aFunctionOfTomorrow(npu.model)"
            })
    void aSelectorThatIsTrueOrCannotBeEvaluatedOpensAChip(String selector) {
        assertThat(after(0, pod("p", "1Gi", selector))).isEqualTo("OE");
    }

    @Test
    void aPodThatExhaustsItsBudgetAffectsNoOtherPod() {
        nodes = List.of(TestNode.of(32, "910B4").build());
        String numbers = IntStream.range(0, 70).boxed().toList().toString();
        PodDemand costly = pod(
                "costly", "1Gi", "npu.index >= 0 ? %1$s.exists(a, %1$s.exists(b, a < 0)) : false".formatted(numbers));

        assertThat(after(0, costly, pod("plain", "1Gi"))).isEqualTo("O" + "E".repeat(31));
        assertThat(steering.failures()).containsOnlyKeys(costly.ref());
    }

    @Test
    void eachDecisionIsLoggedOnceWithItsReason() {
        after(0, pod("p", "1Gi"), pod("huge", "29Gi"));
        after(0, pod("p", "1Gi"), pod("huge", "29Gi"));
        during(1, List.of());

        assertThat(log)
                .containsExactlyInAnyOrder(
                        "pod ml/p: chose [chip 0 of node node-1] (BEST_FIT)",
                        "pod ml/huge: chose no chip: NO_MATCHING_DEVICE (FITS_NOWHERE)",
                        "chip 0 of node node-1: opened to shares for pod ml/p (SHARE_PENDING)",
                        "chip 0 of node node-1: closing to shares (NO_SHARE_NEEDS_IT)",
                        "chip 0 of node node-1: made its card and vNPUs allocatable (NO_DECISION_IN_FLIGHT)");
    }

    @Test
    void anOlderPodThatFitsNowhereDoesNotDelayTheReleaseForANewOne() {
        PodDemand stuck = pod("p", true, ANYWHERE, 2, "1Gi");
        PodDemand hopeless =
                podWith("hopeless", true, ANYWHERE, "{name: npu, exactly: {deviceClassName: card, count: 9}}");
        during(120, List.of(stuck, hopeless));
        // Until an attempt has just begun, which would last 16 s.
        assertThat(Stream.generate(() -> after(250, stuck, hopeless))
                        .limit(200)
                        .dropWhile(modes -> !modes.equals("EE"))
                        .filter("OO"::equals)
                        .findFirst())
                .isPresent();

        assertThat(during(4, List.of(stuck, hopeless, WANTS_CARDS))).contains("EE");
    }

    @Test
    void aClosingChipWaitsForANewPodOfASchedulerThatHasNotShownItself() {
        Pod created = TestClaims.pod("v", "", "schedulerName: volcano", "");
        created.getMetadata().setCreationTimestamp(now.toString());
        PodDemand pod = TestClaims.demand(
                created, TestClaims.claim("v", ask("share", 1, "memory: 1Gi", "true")), TestClaims.RESOLVER);
        after(0, pod("gone", "1Gi"));

        assertThat(during(10, List.of(pod))).containsOnly("CE");
        assertThat(during(10, List.of(pod))).endsWith("EE");
    }

    @Test
    void aPodOfManySharesFindsTheIdleNodeBehindHundredsThatAreOneChipShort() {
        features = new ClusterFeatures(true, true, new KubernetesVersion("v1.37.2"));
        nodes = IntStream.rangeClosed(0, 300)
                .mapToObj(i -> (i < 300 ? TestNode.of(8, "910B4").allocated("card-7") : TestNode.of(8, "910B4"))
                        .named("n" + i)
                        .build())
                .toList();
        PodDemand pod = podWith("p", true, ANYWHERE, shares(8, i -> 20));

        assertThat(during(2, List.of(pod))).last().asString().endsWith(" OOOOOOOO");
    }

    @Test
    void podsThatAreCostlyToRuleOutAreWorkedOffOverSeveralReconcilesAndDelayNoOrdinaryPod() {
        features = new ClusterFeatures(true, true, new KubernetesVersion("v1.37.2"));
        nodes = List.of(TestNode.of(8, "910B4").build());
        List<PodDemand> pending = new ArrayList<>();
        // Each has one share too many. Its one small share hides that from a simple count.
        IntStream.range(0, 8)
                .forEach(pod -> pending.add(
                        podWith("costly-" + pod, true, ANYWHERE, shares(10, i -> i == 9 ? 1 + pod : 15 + i))));
        pending.add(pod("plain", "1Gi"));

        assertThat(after(0, pending.toArray(PodDemand[]::new))).isEqualTo("OEEEEEEE");
        assertThat(steering.plan().deferred()).isNotEmpty();
        during(2, pending);
        assertThat(steering.plan().unfit()).hasSize(8);
        assertThat(steering.plan().deferred()).isEmpty();
        assertThat(steering.failures()).isEmpty();
    }

    @Test
    void inTheFixedLayoutNothingIsDecided() {
        nodes = List.of(TestNode.of(2, "910B4").on(TestNode.GATES_OFF).build());
        after(0, pod("p", "1Gi"));

        assertThat(log).isEmpty();
    }

    private static String shares(int count, IntUnaryOperator gib) {
        return IntStream.range(0, count)
                .mapToObj(i -> "{name: r%d, exactly: {%s}}"
                        .formatted(i, ask("share", 1, "memory: " + gib.applyAsInt(i) + "Gi", "true")))
                .collect(joining(", "));
    }

    @Test
    void turningSteeringOnClosesEveryChipWithoutAShareUntilNoDecisionIsInFlight() {
        TestNode node = TestNode.of(3, "910B4").allocated("share-2");
        nodes = List.of(node.on(TestNode.V1_37).build());
        PodDemand deciding = pod("p", false, ANYWHERE, 1, "1Gi");
        assertThat(after(0, deciding)).isEmpty();
        assertThat(log).isEmpty();

        nodes = List.of(node.on(TestNode.V1_37.withOtherScheduler("volcano")).build());

        assertThat(during(3, List.of(deciding))).containsOnly("CCO");
        assertThat(after(0)).isEqualTo("EEO");
    }
}
