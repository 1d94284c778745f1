package io.ascenddra.controller.priority;

import static io.ascenddra.controller.priority.Scenario.cards;
import static io.ascenddra.controller.priority.Scenario.share;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.priority.DisruptionBudget;
import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsolidationTest {
    private final Scenario cluster = new Scenario("consolidation: {enabled: true}", "a:2");

    @BeforeEach
    void holdTwoChipsWithThreeSmallShares() {
        cluster.running("x", "a", "share-0:20").of("ReplicaSet", "serve");
        cluster.running("y", "a", "share-0:20").of("ReplicaSet", "serve");
        cluster.running("z", "a", "share-1:20").of("ReplicaSet", "serve");
        cluster.waiting("card", cards(1));
    }

    @Test
    void theFewestMoveAndTheirReplacementsKeepThePlace() {
        assertThat(cluster.plan()).containsExactly("card CONSOLIDATING a[1] z", "z MOVING a[0]");
        assertThat(cluster.plan()).containsExactly("card CONSOLIDATING a[1] z", "z MOVING a[0]");
        assertThat(cluster.plan.evicting()).hasSize(1);

        cluster.pod("z").terminating();
        cluster.waiting("thief", share(60)).priority(1).age(1).spec("preemptionPolicy: Never");
        assertThat(cluster.plan()).containsExactly("card CONSOLIDATING a[1] z", "z MOVING a[0]");

        cluster.remove("thief");
        cluster.waiting("z2", share(20)).of("ReplicaSet", "serve").age(0);
        assertThat(cluster.plan()).contains("z2 STARTING a[0]");

        cluster.running("z2", "a", "share-0:20").of("ReplicaSet", "serve").age(0);
        cluster.remove("z");
        assertThat(cluster.plan()).containsExactly("card STARTING a[1]");
    }

    @Test
    void aPlaceThatNoReplacementTakesIsGivenUp() {
        cluster.plan();
        cluster.remove("z", "card");
        assertThat(cluster.planAfter(600)).containsExactly("z MOVING a[0]");
        assertThat(cluster.planAfter(100)).containsExactly("z MOVING a[0]");
        assertThat(cluster.planAfter(30)).isEmpty();
    }

    @Test
    void byDefaultAndAtFirstNothingMoves() {
        cluster.pod("card").age(2);
        assertThat(cluster.plan()).isEmpty();

        cluster.settings("");
        assertThat(cluster.planAfter(60)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"opt-out", "bare", "budget", "higher", "job"})
    void aPodThatMayNotMoveMakesTheOthersMove(String why) {
        Scenario.TestPod pod = cluster.pod("z");
        switch (why) {
            case "opt-out" -> pod.annotated("npu.ascend-dra.io/consolidate", "false");
            case "bare" -> pod.pod.getMetadata().setOwnerReferences(List.of());
            case "higher" -> pod.priority(1);
            case "job" -> pod.spec("restartPolicy: Never");
            default -> {
                pod.labelled("app", "z");
                cluster.budgets.add(
                        new DisruptionBudget("ml", "z", new LabelSelector(List.of(), Map.of("app", "z")), 0));
            }
        }
        assertThat(cluster.plan())
                .containsExactlyInAnyOrder("card CONSOLIDATING a[0] x y", "x MOVING a[1]", "y MOVING a[1]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]",
                "containers: [{name: main, ports: [{containerPort: 80, hostPort: 80}]}]",
                "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: name}]}}",
                "topologySpreadConstraints: [{topologyKey: name, whenUnsatisfiable: DoNotSchedule}]"
            })
    void aPodThatOtherNodesMayRefuseMovesOnlyWithinItsOwn(String field) {
        cluster.pod("z").spec(field);
        assertThat(cluster.plan()).containsExactly("card CONSOLIDATING a[1] z", "z MOVING a[0]");

        Scenario two = new Scenario("consolidation: {enabled: true}", "a:1", "b:1");
        two.running("x", "a", "share-0:20");
        two.running("z", "b", "share-0:20").of("ReplicaSet", "serve").spec(field);
        two.waiting("card", cards(1));
        assertThat(two.plan()).isEmpty();
    }

    @Test
    void nothingMovesUnlessEachHasRoom() {
        cluster.running("z", "a", "share-1:70").of("ReplicaSet", "serve");
        assertThat(cluster.plan()).isEmpty();
    }

    @Test
    void nothingIsEvictedOnceThePlaceHasBeenTaken() {
        cluster.plan();
        cluster.running("late", "a", "share-0:60");
        assertThat(cluster.plan()).isEmpty();
    }

    @Test
    void podsOfOneShapeShareOneFailedSearch() {
        cluster.running("z", "a", "share-1:70").of("ReplicaSet", "serve");
        cluster.waiting("twin", cards(1));
        assertThat(cluster.plan()).isEmpty();

        cluster.running("z", "a", "share-1:20").of("ReplicaSet", "serve");
        assertThat(cluster.planAfter(1)).isEmpty();
        assertThat(cluster.planAfter(4)).contains("card CONSOLIDATING a[1] z");
    }

    @Test
    void vnpusMoveToo() {
        cluster.remove("y");
        cluster.running("x", "a", "vnpu-0-vir05-1c-8g-0").of("StatefulSet", "serve");
        cluster.running("z", "a", "vnpu-1-vir05-1c-8g-0")
                .of("StatefulSet", "serve")
                .age(60);
        assertThat(cluster.plan()).containsExactly("card CONSOLIDATING a[1] z", "z MOVING a[0]");
    }
}
