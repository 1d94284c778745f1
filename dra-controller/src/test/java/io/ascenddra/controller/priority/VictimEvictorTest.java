package io.ascenddra.controller.priority;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.priority.ClusterPods;
import io.ascenddra.allocation.priority.DisruptionBudget;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestClaims;
import io.fabric8.kubernetes.api.model.LabelSelector;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VictimEvictorTest {
    private final MockCluster cluster = new MockCluster();
    private final VictimEvictor evictor = new VictimEvictor(cluster.client, cluster.events::add);
    private final List<PodInfo> victims = Stream.of("one", "two")
            .map(name -> PodInfo.of(TestClaims.pod(name, "", "nodeName: a", "")).orElseThrow())
            .toList();

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void eachVictimIsEvictedOnceAndToldForWhom() {
        evict();
        evict();

        assertThat(cluster.events)
                .extracting(event -> event.about().getName() + " " + event.reason() + ": " + event.message())
                .containsExactly(
                        "one NpuPreempted: preempted by pod ml/urgent, of priority 9, for NPUs of a",
                        "two NpuPreempted: preempted by pod ml/urgent, of priority 9, for NPUs of a");
    }

    @ParameterizedTest
    @ValueSource(ints = {403, 429})
    void oneRefusalSparesEveryVictim(int status) {
        cluster.fail("POST .*/two/eviction", status);
        evict();

        assertThat(cluster.events).isEmpty();
        assertThat(victims)
                .extracting(victim -> evictor.isEvictable(victim.ref()))
                .containsExactly(true, false);
    }

    @Test
    void afterAFailureOfTheApiServerTheSameVictimsAreTried() {
        cluster.fail("POST .*/two/eviction", 500);
        evict();
        assertThat(cluster.events).isEmpty();

        cluster.recover();
        evict();
        assertThat(cluster.events).hasSize(2);
    }

    @Test
    void aVictimWhoseEvictionKeepsFailingIsSpared() {
        cluster.fail("POST .*/two/eviction", 500);
        IntStream.range(0, 4).forEach(attempt -> evict());
        assertThat(evictor.isEvictable(victims.get(1).ref())).isTrue();
        evict();
        assertThat(evictor.isEvictable(victims.get(1).ref())).isFalse();
    }

    @Test
    void nobodyIsEvictedIfABudgetHasShrunkSinceTheChoice() {
        evict(new DisruptionBudget("ml", "all", new LabelSelector(), 1));

        assertThat(cluster.events).isEmpty();
        assertThat(evictor.isEvictable(victims.get(0).ref())).isFalse();
    }

    private void evict(DisruptionBudget... budgets) {
        evictor.evict(
                List.of(new ChipReservation(
                        new PodRef("ml", "urgent", "urgent"),
                        "g",
                        9,
                        "a",
                        List.of(0),
                        ChipReservation.Phase.PREEMPTING,
                        false,
                        Instant.EPOCH,
                        victims.stream().map(PodInfo::ref).toList(),
                        null)),
                new ClusterPods(victims, List.of(budgets), Map.of(), Instant.EPOCH));
    }
}
