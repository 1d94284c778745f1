package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestNode;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class GateRemoverTest {
    private static final ClusterFeatures STEERED = TestNode.V1_37.withOtherScheduler("kai");
    private static final List<PodRef> GATED = List.of(new PodRef("ml", "p", "p"));

    @AutoClose
    private final MockCluster cluster = new MockCluster();

    private final GateRemover gates = new GateRemover(cluster.client);

    private boolean removesAt(long millis) {
        AtomicBoolean patched = new AtomicBoolean();
        cluster.fail("PATCH .*/pods/p", () -> {
            patched.set(true);
            return 500;
        });
        gates.removeDue(Instant.ofEpochMilli(millis));
        return patched.get();
    }

    @Test
    void aGateGoesASecondAfterEveryNodeIsSteeredAndAgainAfterEachSwitch() {
        gates.published(GATED, STEERED, true, Instant.EPOCH);
        assertThat(List.of(removesAt(999), removesAt(1000))).containsExactly(false, true);

        gates.published(List.of(), TestNode.V1_37, true, Instant.ofEpochSecond(5));
        gates.published(GATED, STEERED, true, Instant.ofEpochSecond(6));

        assertThat(List.of(removesAt(6999), removesAt(7000))).containsExactly(false, true);
    }

    @Test
    void aNodeThatCannotBePublishedHoldsTheGateForAMinute() {
        gates.published(GATED, STEERED, false, Instant.EPOCH);
        gates.published(GATED, STEERED, false, Instant.ofEpochSecond(30));

        assertThat(List.of(removesAt(59_999), removesAt(60_000))).containsExactly(false, true);
    }
}
