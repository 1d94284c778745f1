package io.ascenddra.controller.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.allocation.why.Audience;
import io.ascenddra.allocation.why.ClusterState;
import io.ascenddra.allocation.why.Finding;
import io.ascenddra.allocation.why.PodExplainer;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TenantExplanationTest {
    private static final Audience TENANT = new Audience("ml");

    private NodeDevices node = TestNode.of(1, "910B4")
            .on(TestNode.V1_37)
            .usedBy("card-0", Map.of(), "old")
            .build();
    private List<NodeState> stopped = List.of();
    private List<ChipReservation> reservations = List.of();

    @Test
    void onlyAnOperatorIsToldOfVictimsInOtherNamespaces() {
        reservations = List.of(new ChipReservation(
                new PodRef("ml", "p", "p"),
                "g",
                1,
                node.name(),
                List.of(0),
                ChipReservation.Phase.PREEMPTING,
                false,
                Instant.EPOCH,
                List.of(new PodRef("ml", "own", "1"), new PodRef("web", "a", "2"), new PodRef("web", "b", "3")),
                null));
        assertThat(explain(TENANT).answer().cause()).endsWith("which preempts ml/own, pods of other namespaces.");
        assertThat(explain(Audience.OPERATOR).answer().cause()).endsWith("which preempts ml/own, web/a, web/b.");
    }

    @Test
    void onlyAnOperatorReadsAPluginsLog() {
        stopped = List.of(NodeState.of(
                new NodeInfo("down", "down", Map.of(), List.of(), Map.of(), null),
                NodeReport.unavailable("claim web/secret is damaged", "plugin"),
                pod -> false,
                Set.of(),
                List.of(),
                List.of()));
        assertThat(explain(TENANT).answer().cause()).startsWith("The plugin on down offers nothing. No other");
        assertThat(explain(Audience.OPERATOR).answer().cause()).contains("web/secret");
    }

    @Test
    void theQuotaIsTheCauseOnlyOnceANodeHasRoom() {
        assertThat(explain(TENANT).answer().cause()).isEqualTo("It needs a card; none is free.");
        node = TestNode.of(1, "910B4").on(TestNode.V1_37).build();
        assertThat(explain(TENANT).answer().cause()).endsWith("quota does not: exceeded quota: team");
    }

    private Finding explain(Audience audience) {
        NpuClaim claim = NpuClaim.of(TestClaims.claim("p", "deviceClassName: card"));
        ClusterState cluster = new ClusterState(
                Fixtures.DEFAULTS,
                TestNode.V1_37,
                List.of(node),
                stopped,
                (namespace, name) -> Optional.of(claim),
                reservations,
                TestClaims.RESOLVER,
                Optional::empty,
                CostBudget::untimed);
        return new PodExplainer(cluster, audience, pod -> Optional.of("exceeded quota: team"))
                .explain(TestClaims.pod("p", "", "restartPolicy: Never", TestClaims.UNSCHEDULABLE), Set.of());
    }
}
