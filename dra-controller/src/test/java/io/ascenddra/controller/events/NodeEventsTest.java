package io.ascenddra.controller.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.controller.TestNode;
import io.ascenddra.daemon.EventSpec;
import java.util.List;
import org.junit.jupiter.api.Test;

class NodeEventsTest {
    private static TestNode node() {
        return TestNode.of(2, "910B4");
    }

    private static List<String> told(TestNode before, TestNode after) {
        return NodeEvents.between(before.build().state(), after.build().state()).stream()
                .map(EventSpec::message)
                .toList();
    }

    @Test
    void aFaultAndItsRecoveryAreEachReportedOnce() {
        assertThat(told(node(), node().broken(1))).containsExactly("chip 1 is withheld: alarm");
        assertThat(told(node().broken(1), node().broken(1).allocated("card-0"))).isEmpty();
        assertThat(told(node().broken(1), node())).containsExactly("chip 1 is healthy again");
    }

    @Test
    void aBrokenLinkIsReportedOnce() {
        assertThat(told(node(), node().linkDown(1)))
                .containsExactly("chip 1 serves only pods with one chip: its HCCS link is down");
        assertThat(told(node().linkDown(1), node().linkDown(1).allocated("card-0")))
                .isEmpty();
    }

    @Test
    void everyPodOfAClaimGetsAnEventWhenItsChipIsBroken() {
        NodeState after =
                node().usedBy("card-1", "first", "second").broken(1).build().state();

        assertThat(NodeEvents.between(null, after))
                .extracting(notice -> notice.about().getName())
                .contains("first", "second");
    }

    @Test
    void aLabelThatNamesNoChipIsReported() {
        assertThat(told(node(), node().labelled(ChipLabels.key(1), "rma"))).isEmpty();
        assertThat(told(node(), node().labelled(ChipLabels.key(2), "").labelled("npu.ascend-dra.io/withhold-1", "")))
                .hasSize(2)
                .allMatch(message -> message.contains("names no chip"));
    }
}
