package io.ascenddra.controller.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.allocation.why.Answer;
import io.ascenddra.allocation.why.Audience;
import io.ascenddra.allocation.why.ClusterState;
import io.ascenddra.allocation.why.PodExplainer;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpareExplanationTest {
    private static final long GIB = 1L << 30;

    private Settings settings = Fixtures.settings("spare: {enabled: true}");

    private static TestNode node(int... offers) {
        return TestNode.of(offers.length, "910B4").on(TestNode.V1_37).lending(offers);
    }

    private static String spare(String amounts) {
        return TestClaims.ask("spare", 1, amounts, "true");
    }

    private String explain(String ask, TestNode... nodes) {
        NpuClaim claim = NpuClaim.of(TestClaims.claim("p", ask));
        List<NodeDevices> built = Stream.of(nodes).map(TestNode::build).toList();
        ClusterState cluster = new ClusterState(
                settings,
                built.get(0).layout().features(),
                built,
                List.of(),
                (namespace, name) -> Optional.of(claim),
                List.of(),
                TestClaims.resolver(Map.of("ascend-npu", TestClaims.deviceClass("card"))),
                Optional::empty,
                CostBudget::untimed);
        Answer answer = new PodExplainer(cluster, new Audience("ml"), pod -> Optional.empty())
                .explain(TestClaims.pod("p", "", "restartPolicy: Never", TestClaims.UNSCHEDULABLE), Set.of())
                .answer();
        return answer.cause() + " " + answer.remedy();
    }

    @Test
    void eachChipHasItsCauseAndNoOtherClaimIsNamed() {
        TestNode node = node(0, 0, 4, 20, 20, 20, 20, 20)
                .allocated(Map.of("memory", 16 * GIB), "spare-3")
                .prepared("secret", "card-4", null)
                .faulty(5, "it is too hot")
                .offering(new SpareOffer(6, Bytes.mib(20_480), 1, 40, null))
                .allocated("spare-6")
                .offering(new SpareOffer(7, Bytes.mib(20_480), 9, 3, null));

        assertThat(explain(spare("memory: 8Gi, processes: 4"), node))
                .isEqualTo(
                        "It needs 8Gi of spare memory and 4 processes. On node-1, chips 0, 1: its shares use it; chip 2: only 4Gi is spare; "
                                + "chip 3: all but 4Gi of its spare 20Gi is lent; chip 4: the chip is in use as a card; chip 5: it is too hot; "
                                + "chip 6: it has its 20 tenants; chip 7: only 3 processes are left. "
                                + "Wait for capacity to become spare, ask for less, or request class ascend-share.");
    }

    @Test
    void waitingHelpsWhileANewShareHasYetToBeMeasured() {
        TestNode node = node(25).allocated(Map.of("memory", 28 * GIB), "share-0");

        assertThat(explain(spare("memory: 12Gi"), node))
                .isEqualTo(
                        "It needs 12Gi of spare memory. On node-1, chip 0: a new share lends nothing until its use is measured. "
                                + "Wait for capacity to become spare, ask for less, or request class ascend-share.");
    }

    @Test
    void anOfferThatShrankBelowItsLoansHasNothingLeft() {
        assertThat(explain(spare("memory: 1Gi"), node(4).allocated(Map.of("memory", 16 * GIB), "spare-0")))
                .contains("all of its spare 4Gi is lent");
    }

    @Test
    void onlyTheNodesWithTheMostLeftAreListed() {
        TestNode[] nodes = IntStream.rangeClosed(1, 5)
                .mapToObj(gib -> node(gib).named("n" + gib))
                .toArray(TestNode[]::new);

        assertThat(explain(spare("memory: 8Gi"), nodes))
                .containsSubsequence("On n5", "On n4", "On n3", "No other node has a chip with more left.")
                .doesNotContain("On n2");
    }

    @Test
    void waitingDoesNotHelpBeyondTheMargin() {
        assertThat(explain(spare("memory: 26Gi"), node(25)))
                .contains("Waiting will not help, as an idle chip lends 25Gi");
        assertThat(explain(TestClaims.ask("spare", 2, "memory: 1Gi", "true"), node(25)))
                .contains("no node has more than 1 chip that lends so much");
    }

    @Test
    void lendingMayBeOffOrImpossible() {
        assertThat(explain(spare("memory: 1Gi"), node(25).on(TestNode.GATES_OFF)))
                .contains("fixed layout");

        settings = Fixtures.DEFAULTS;
        assertThat(explain(spare("memory: 1Gi"), node(25).settings(""))).contains("lending is off");
        assertThat(explain("deviceClassName: ascend-spare", node(25).settings("")))
                .contains("lending is off");
    }

    @Test
    void anOversoldChipsFreeCoresAreThoseThatOneShareCanGet() {
        TestNode node = node(0).settings("oversell: [{cores: 3}]")
                .allocated(Map.of("cores", 100L, "memory", 20 * GIB), "share-0");

        assertThat(explain(TestClaims.ask("share", 1, "cores: 10, memory: 9Gi", "true"), node))
                .contains("the largest free share is 100 cores and 8Gi");
    }
}
