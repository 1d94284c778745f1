package io.ascenddra.controller.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.controller.TestNode;
import io.ascenddra.daemon.EventSpec;
import java.util.List;
import org.junit.jupiter.api.Test;

class NodeEventsTest {
    private static TestNode site() {
        return TestNode.of(2, "910B4");
    }

    private static List<String> told(TestNode before, TestNode after) {
        return NodeEvents.between(before.build().node(), after.build().node()).stream()
                .map(EventSpec::message)
                .toList();
    }

    @Test
    void aFaultIsToldOnceAndSoIsItsEnd() {
        assertThat(told(site(), site().broken(1))).containsExactly("chip 1 is withheld: alarm");
        assertThat(told(site().broken(1), site().broken(1).allocated("card-0"))).isEmpty();
        assertThat(told(site().broken(1), site())).containsExactly("chip 1 is well again");
    }

    @Test
    void everyPodOfAClaimHearsThatItsChipIsBroken() {
        NodeState after =
                site().usedBy("card-1", "first", "second").broken(1).build().node();

        assertThat(NodeEvents.between(null, after))
                .extracting(notice -> notice.about().getName())
                .contains("first", "second");
    }

    @Test
    void aLabelThatNamesNoChipIsNotIgnoredInSilence() {
        assertThat(told(site(), site().labelled(ChipLabels.key(1), "rma"))).isEmpty();
        assertThat(told(site(), site().labelled(ChipLabels.key(2), "").labelled("npu.ascend-dra.io/withhold-1", "")))
                .hasSize(2)
                .allMatch(message -> message.contains("names no chip"));
    }
}
