package io.ascenddra.controller.priority;

import static io.ascenddra.controller.priority.Scenario.cards;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.priority.ReservationsFormat;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.Taint;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReservationTest {
    private final Scenario cluster = new Scenario("", "a:2", "b:2");

    @BeforeEach
    void leaveOneChipOfAFree() {
        cluster.running("a0", "a", "card-0");
        cluster.running("b0", "b", "card-0");
        cluster.running("b1", "b", "card-1");
    }

    @Test
    void aHigherPodKeepsTheNodeThatFewestPodsMustLeaveAndStartsThere() {
        cluster.waiting("big", cards(2)).priority(1_000_000);
        cluster.waiting("small", cards(1));
        assertThat(cluster.plan()).containsExactly("big WAITING a[0, 1]");

        cluster.remove("a0");
        assertThat(cluster.plan()).containsExactly("big STARTING a[0, 1]");

        cluster.running("big", "a", "card-0", "card-1");
        assertThat(cluster.plan()).isEmpty();
    }

    @Test
    void aServerIsTakenToOutlastTwoJobs() {
        cluster.pod("a0").of("ReplicaSet", "serve");
        cluster.waiting("big", cards(2)).priority(1);
        assertThat(cluster.plan()).containsExactly("big WAITING b[0, 1]");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void chipsStayIdleBehindServersOnlyUntilThePodIsHalfAnHourOverdue(int priority) {
        Stream.of("a0", "b0").forEach(name -> cluster.pod(name).of("ReplicaSet", "serve"));
        cluster.waiting("big", cards(2)).priority(priority);
        assertThat(cluster.planAfter(2370)).containsExactly("big WAITING a[0, 1]");
        assertThat(cluster.planAfter(20)).isEmpty();

        cluster.remove("b0");
        assertThat(cluster.planAfter(6)).containsExactly("big WAITING b[0, 1]");
    }

    @Test
    void aLauncherCountsTowardsItsGangAndAGangOutsideItsQueueReservesNothing() {
        cluster.groups.put("ml/g", new PodGroup("default", 2, Map.of(), false));
        cluster.waiting("launcher", "").priority(1).inGang("g");
        cluster.waiting("worker", cards(2)).priority(1).inGang("g");
        assertThat(cluster.plan()).isEmpty();

        cluster.groups.put("ml/g", new PodGroup("default", 2, Map.of(), true));
        assertThat(cluster.plan()).containsExactly("worker WAITING a[0, 1]");
    }

    @Test
    void bothChipsOfACardThatSplitsAsOneAreReservedTogether() {
        assertThat(new TestNode(Fixtures.chips(4, "310P3", 2)).build().withTiedChips(List.of(3)))
                .containsExactly(2, 3);
        assertThat(TestNode.of(4, "910B4").build().withTiedChips(List.of(3))).containsExactly(3);
    }

    @Test
    void aNewLeaderGivesAStartItsFullTime() {
        cluster.waiting("big", cards(2)).priority(1);
        cluster.plan();
        cluster.remove("a0");
        cluster.plan();
        cluster.failOver();
        assertThat(cluster.planAfter(60)).containsExactly("big STARTING a[0, 1]");
    }

    @Test
    void aReservationMovesOnlyToANodeThatIsBetter() {
        cluster.waiting("big", cards(2)).priority(1);
        cluster.plan();
        cluster.remove("b1");
        cluster.pod("b0").age(1);
        assertThat(cluster.planAfter(6)).containsExactly("big WAITING a[0, 1]");

        cluster.pod("b0").terminating();
        assertThat(cluster.planAfter(6)).containsExactly("big WAITING b[0, 1]");
    }

    @Test
    void anyOverduePodTakesOverTheCardsOfOnePodOfItsOwnSize() {
        Scenario full = new Scenario("", "a:4", "b:4", "c:4", "d:4");
        full.running("young", "a", "card-0", "card-1", "card-2", "card-3").age(10);
        full.running("half", "b", "card-0", "card-1");
        full.running("other-half", "b", "card-2", "card-3").of("ReplicaSet", "serve");
        full.running("middle", "c", "card-0", "card-1", "card-2", "card-3").age(20);
        full.running("old", "d", "card-0", "card-1", "card-2", "card-3").age(30);
        full.waiting("first", cards(4)).age(700);
        full.waiting("second", cards(4)).age(690);
        full.waiting("pair", cards(2)).age(680);
        full.waiting("another-pair", cards(2)).age(670);
        full.waiting("single", cards(1)).age(660);
        full.waiting("recent", cards(4)).age(60);
        assertThat(full.plan())
                .containsExactly("first WAITING a[0, 1, 2, 3]", "second WAITING d[0, 1, 2, 3]", "pair WAITING b[0, 1]");

        full.pod("old").terminating();
        assertThat(full.plan()).contains("second WAITING d[0, 1, 2, 3]");
        full.remove("old", "first");
        assertThat(full.plan()).contains("second STARTING d[0, 1, 2, 3]");
    }

    @Test
    void anOverdueGangTakesOverNoCardsSinceTheyWouldComeFreeApart() {
        Scenario full = new Scenario("", "a:2", "b:2", "c:2");
        List.of("a", "b", "c").forEach(node -> full.running("on-" + node, node, "card-0", "card-1"));
        full.groups.put("ml/g", new PodGroup("default", 2, Map.of(), true));
        full.waiting("first", cards(2)).age(900).spec("nodeSelector: {name: a}");
        full.waiting("g0", cards(2)).age(800).inGang("g");
        full.waiting("g1", cards(2)).age(800).inGang("g");

        assertThat(full.plan()).containsExactly("first WAITING a[0, 1]");
    }

    @Test
    void anOlderSmallPodGoesBeforeAPodThatTakesOverCards() {
        Scenario full = new Scenario("", "a:4", "b:2");
        full.running("long", "a", "card-0", "card-1", "card-2", "card-3");
        full.running("short", "b", "card-0", "card-1");
        full.waiting("first", cards(4)).age(9000);
        full.waiting("single", cards(1)).age(8000);
        full.waiting("pair", cards(2)).age(700);
        assertThat(full.plan()).contains("pair WAITING b[0, 1]");

        full.remove("short");
        assertThat(full.planAfter(6)).anyMatch(reservation -> reservation.startsWith("single STARTING b"));
    }

    @Test
    void aReservationEndsIfItsPodHasRoomElsewhereAndIsNotBound() {
        Scenario full = new Scenario("", "a:2", "b:2");
        full.running("x", "a", "card-0");
        full.running("y", "b", "card-0", "card-1").of("ReplicaSet", "serve");
        full.waiting("big", cards(2)).priority(9);
        assertThat(full.plan()).containsExactly("big WAITING a[0, 1]");

        full.remove("y");
        assertThat(full.planAfter(1)).containsExactly("big WAITING a[0, 1]");
        assertThat(full.planAfter(21)).isEmpty();
        assertThat(full.planAfter(6)).isEmpty();
    }

    @Test
    void amongEqualsOnlyTheOldestLeavesChipsIdleAndOnlyAfterItsTime() {
        cluster.waiting("older", cards(2)).age(590);
        cluster.waiting("old", cards(2)).age(589);
        assertThat(cluster.plan()).isEmpty();

        assertThat(cluster.planAfter(20)).containsExactly("older WAITING a[0, 1]");
        cluster.waiting("small", cards(1));
        assertThat(cluster.plan()).containsExactly("older WAITING a[0, 1]");
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 6})
    void aPodThatIsNotLowerStartsOnReservedChips(int priority) {
        cluster.waiting("big", cards(2)).priority(5);
        cluster.plan();

        cluster.waiting("small", cards(1)).priority(priority);
        assertThat(cluster.plan()).contains("small STARTING a[1]");
    }

    @Test
    void aPodThatCouldNeverRunReservesNothing() {
        cluster.waiting("cpu", cards(2)).priority(9).cpu(193);
        cluster.waiting("cards", cards(3)).priority(9);
        cluster.waiting("selector", cards(2)).priority(9).spec("nodeSelector: {name: c}");
        cluster.waiting("rdma", cards(2))
                .priority(9)
                .spec("containers: [{resources: {requests: {example.com/hca: 1}}}]");
        cluster.waiting("volume", cards(2)).priority(9).refusedWith("pod has unbound immediate PersistentVolumeClaims");
        cluster.waiting("quota", cards(2)).priority(9);
        cluster.overQuota.add("quota");
        assertThat(cluster.plan()).isEmpty();

        cluster.waiting("fine", cards(2)).priority(9);
        assertThat(cluster.plan()).containsExactly("fine WAITING a[0, 1]");
    }

    @Test
    void aNodeWhoseCpuIsTakenByOtherPodsIsPassedOver() {
        cluster.running("web", "a").cpu(100);
        cluster.waiting("big", cards(2)).priority(1).cpu(100);
        assertThat(cluster.plan()).containsExactly("big WAITING b[0, 1]");
    }

    @Test
    void aNodeThatThePodsAntiAffinityRulesOutIsPassedOver() {
        cluster.running("twin", "a").labelled("app", "x");
        cluster.waiting("big", cards(2))
                .priority(1)
                .spec(
                        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: name, labelSelector: {matchLabels: {app: x}}}]}}");
        assertThat(cluster.plan()).containsExactly("big WAITING b[0, 1]");
    }

    @Test
    void aPodThatTheSchedulerDoesNotStartLosesTheNodeAndPauses() {
        cluster.waiting("big", cards(2)).priority(1);
        cluster.plan();
        cluster.remove("a0");
        cluster.plan();

        assertThat(cluster.planAfter(19)).containsExactly("big STARTING a[0, 1]");
        assertThat(cluster.planAfter(2)).isEmpty();
        assertThat(cluster.plan.abandoned()).hasSize(1);
        assertThat(cluster.planAfter(30)).isEmpty();
        assertThat(cluster.planAfter(31)).containsExactly("big WAITING b[0, 1]");
    }

    @Test
    void aGangReservesForAllThatItNeedsOrForNoneAndStartsTogether() {
        cluster.groups.put("ml/g", new PodGroup("default", 2, Map.of(), true));
        cluster.waiting("g0", cards(2)).priority(1).inGang("g");
        assertThat(cluster.plan()).isEmpty();

        cluster.waiting("g1", cards(2)).priority(1).inGang("g");
        cluster.waiting("g2", cards(2)).priority(1).inGang("g");
        assertThat(cluster.plan()).containsExactly("g0 WAITING a[0, 1]", "g1 WAITING b[0, 1]");
        cluster.remove("a0");
        assertThat(cluster.plan()).containsExactly("g0 WAITING a[0, 1]", "g1 WAITING b[0, 1]");
        cluster.remove("b0", "b1");
        assertThat(cluster.plan()).containsExactly("g0 STARTING a[0, 1]", "g1 STARTING b[0, 1]");

        cluster.allocated.add("g0");
        assertThat(cluster.plan()).containsExactlyInAnyOrder("g0 STARTING a[0, 1]", "g1 STARTING b[0, 1]");
    }

    @Test
    void reservedChipsAreWithheldUntilTheNodeHasTheTaintOfAPodThatStarts() throws IOException {
        String sample = Resources.toString(Resources.getResource("chip-reservations-v1.json"), StandardCharsets.UTF_8);
        List<ChipReservation> stored = ReservationsFormat.read(Map.of("reservations.json", sample));
        Function<List<Taint>, Set<Integer>> withheld = taints -> NodeState.of(
                        new NodeInfo("a", "a", Map.of(), taints, Map.of(), null),
                        NodeReport.unavailable("", ""),
                        pod -> true,
                        Set.of(),
                        List.of(),
                        stored)
                .reservedChips();

        assertThat(stored.get(0).describe())
                .isEqualTo("chips 0, 1 of a are reserved for pod ml/big, which preempts ml/low");
        assertThat(withheld.apply(List.of())).containsOnly(0, 1, 2);
        assertThat(withheld.apply(
                        List.of(new Taint("NoSchedule", "npu.ascend-dra.io/starting", null, "2222222222222222"))))
                .containsOnly(0, 1);
        assertThat(TestNode.of(2, "910B4").on(TestNode.V1_37).reserving(1).states())
                .allSatisfy(state -> assertThat(state.withheld() != null)
                        .isEqualTo(state.name().chip() == 1));
    }
}
