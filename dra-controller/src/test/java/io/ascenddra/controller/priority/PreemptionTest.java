package io.ascenddra.controller.priority;

import static io.ascenddra.controller.priority.Scenario.cards;
import static io.ascenddra.controller.priority.Scenario.share;
import static io.ascenddra.controller.priority.Scenario.vnpu;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.ascenddra.allocation.priority.DisruptionBudget;
import io.ascenddra.allocation.request.PodRef;
import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreemptionTest {
    private static final String ON = "preemption: {enabled: true}";

    private final Scenario cluster = new Scenario(ON, "a:2", "b:2");

    @BeforeEach
    void fillBothNodes() {
        for (String pod : List.of("a0", "a1", "b0", "b1")) {
            cluster.running(pod, pod.substring(0, 1), "card-" + pod.charAt(1)).priority(5);
        }
    }

    @Test
    void anOverduePodPreemptsRatherThanWaitForAPodOfItsSize() {
        Scenario full = new Scenario("preemption: {enabled: true}", "a:4", "b:2");
        full.running("peer", "a", "card-0", "card-1", "card-2", "card-3").priority(10);
        full.running("low", "b", "card-0", "card-1");
        full.waiting("first", cards(4)).priority(10).age(800);
        full.waiting("second", cards(2)).priority(10).age(700);

        assertThat(full.plan()).anyMatch(reservation -> reservation.startsWith("second PREEMPTING b[0, 1]"));
    }

    @Test
    void nobodyIsEvictedOnceThePreemptorsQuotaIsUsedUp() {
        Scenario full = new Scenario("preemption: {enabled: true}", "a:1");
        full.running("low", "a", "card-0");
        full.waiting("urgent", cards(1)).priority(9);
        assertThat(full.plan()).hasSize(1);

        full.overQuota.add("urgent");
        full.planAfter(1);
        assertThat(full.plan.evicting()).isEmpty();
        assertThat(full.planAfter(6)).isEmpty();
    }

    @Test
    void byDefaultNobodyIsEvicted() {
        cluster.settings("");
        cluster.waiting("urgent", cards(1)).priority(9);
        assertThat(cluster.plan()).singleElement().asString().startsWith("urgent WAITING");
    }

    @Test
    void theLowestPriorityGoesBeforeTheFewest() {
        cluster.remove("b1");
        cluster.running("b1x", "b", "share-1:10").priority(1);
        cluster.running("b1y", "b", "vnpu-1-vir05-1c-8g-0").priority(1);
        cluster.waiting("urgent", cards(1)).priority(9);
        assertThat(cluster.plan()).containsExactly("urgent PREEMPTING b[1] b1x b1y");
    }

    @Test
    void theFewestGoBeforeTheYoungest() {
        cluster.remove("b1");
        cluster.running("b0", "b", "card-0", "card-1").priority(5).age(9000);
        cluster.waiting("urgent", cards(2)).priority(9);
        assertThat(cluster.plan()).containsExactly("urgent PREEMPTING b[0, 1] b0");
    }

    @ParameterizedTest
    @CsvSource({"a0, a[0]", "a1, a[1]", "b0, b[0]", "b1, b[1]"})
    void theYoungestGoesWhateverTheKindThatItsChipChangesTo(String youngest, String place) {
        cluster.pod(youngest).age(60);
        for (String ask : List.of(cards(1), share(30), vnpu("vir05_1c_8g"))) {
            cluster.waiting("urgent", ask).priority(9);
            assertThat(cluster.planAfter(6)).containsExactly("urgent PREEMPTING " + place + " " + youngest);
            cluster.remove("urgent");
            cluster.plan();
        }
    }

    @Test
    void twoSharesNeedOnlyOneCardEvicted() {
        cluster.pod("a1").age(60);
        cluster.waiting("one", share(30)).priority(9);
        cluster.waiting("two", share(30)).priority(9);
        assertThat(cluster.plan()).containsExactly("one PREEMPTING a[1] a1", "two WAITING a[1]");

        cluster.remove("a1");
        assertThat(cluster.plan()).containsExactly("one STARTING a[1]", "two WAITING a[1]");
    }

    @Test
    void cpuIsFreedTooOrNobodyIsEvicted() {
        cluster.running("web-a", "a").priority(9).cpu(100);
        cluster.running("web-b", "b").priority(9).cpu(100);
        cluster.waiting("urgent", cards(1)).priority(9).cpu(100);
        assertThat(cluster.plan()).isEmpty();

        cluster.pod("web-b").priority(0);
        cluster.pod("b0").age(60);
        assertThat(cluster.planAfter(6)).containsExactly("urgent PREEMPTING b[0] b0 web-b");
        assertThat(cluster.plan.reservations().get(0).taintsNode())
                .as("the CPU is kept too")
                .isTrue();
    }

    @Test
    void aBudgetLimitsTheVictimsOfAllPreemptorsTogether() {
        Stream.of("a0", "a1").forEach(pod -> cluster.pod(pod).priority(1).labelled("app", "x"));
        cluster.pod("a0").age(60);
        cluster.pod("b1").age(60);
        cluster.budgets.add(new DisruptionBudget("ml", "x", new LabelSelector(List.of(), Map.of("app", "x")), 1));
        cluster.waiting("one", cards(1)).priority(9);
        cluster.waiting("two", cards(1)).priority(9);
        assertThat(cluster.plan()).containsExactly("one PREEMPTING a[0] a0", "two PREEMPTING b[1] b1");
    }

    @Test
    void aGangCountsAndGoesWhole() {
        cluster.pod("a0").inGang("g").age(1);
        cluster.pod("b0").inGang("g").age(1);
        cluster.pod("a1").age(60);
        cluster.waiting("one", cards(1)).priority(9);
        assertThat(cluster.plan()).containsExactly("one PREEMPTING a[1] a1");

        cluster.pod("b1").priority(9);
        cluster.waiting("two", cards(1)).priority(9);
        assertThat(cluster.plan()).contains("two PREEMPTING a[0] a0 b0");
    }

    @Test
    void aGangPreemptsOnlyIfAllItsPodsThenFit() {
        cluster.pod("b0").priority(9);
        cluster.waiting("g0", cards(2)).priority(9).inGang("g");
        cluster.waiting("g1", cards(2)).priority(9).inGang("g");
        assertThat(cluster.plan()).hasSize(2).allMatch(reservation -> reservation.contains("WAITING"));

        cluster.pod("b0").priority(5);
        assertThat(cluster.planAfter(6)).containsExactly("g0 PREEMPTING a[0, 1] a0 a1", "g1 PREEMPTING b[0, 1] b0 b1");
    }

    @Test
    void somePodsNeverPreempt() {
        cluster.waiting("equal", cards(1)).priority(5);
        cluster.waiting("never", cards(1)).priority(9).spec("preemptionPolicy: Never");
        cluster.waiting("kueue", cards(1)).priority(9).labelled("kueue.x-k8s.io/podset", "main");
        cluster.waiting("ports", cards(1))
                .priority(9)
                .refusedWith("1 cannot allocate all claims, 1 node(s) didn't have free ports");
        cluster.waiting("nominated", cards(1)).priority(9).pod.getStatus().setNominatedNodeName("a");
        assertThat(cluster.plan()).hasSize(4).allMatch(reservation -> reservation.contains("WAITING"));
    }

    @Test
    void somePodsAreNeverEvicted() {
        cluster.pod("a0").labelled("kueue.x-k8s.io/podset", "main");
        cluster.pod("a1").annotated("volcano.sh/preemptable", "false");
        cluster.pod("b0").of("DaemonSet", "agents");
        cluster.pod("b1").priority(9);
        cluster.waiting("urgent", cards(1)).priority(9);
        assertThat(cluster.plan()).singleElement().asString().startsWith("urgent WAITING");
    }

    @Test
    void aNewLeaderGoesOnWithTheSameVictimsThoughBetterOnesHaveAppeared() {
        cluster.pod("b0").priority(6);
        cluster.waiting("urgent", cards(2)).priority(9);
        cluster.plan();
        cluster.remove("a0");
        Stream.of("b0", "b1").forEach(pod -> cluster.pod(pod).priority(0));
        cluster.failOver();

        assertThat(cluster.plan()).containsExactly("urgent PREEMPTING a[0, 1] a0 a1");
        assertThat(cluster.plan.evicting()).hasSize(1);
    }

    @Test
    void nobodyIsEvictedWhileThePodFitsElsewhere() {
        cluster.pod("a0").age(60);
        cluster.waiting("urgent", cards(1)).priority(9);
        cluster.plan();
        cluster.remove("b0");

        assertThat(cluster.plan()).containsExactly("urgent PREEMPTING a[0] a0");
        assertThat(cluster.plan.evicting()).isEmpty();
    }

    @Test
    void aTerminatingPodIsWaitedForUnlessItIsStuck() {
        cluster.pod("a0").terminating();
        cluster.pod("b0").age(60);
        cluster.waiting("urgent", cards(1)).priority(9);
        assertThat(cluster.plan()).containsExactly("urgent WAITING a[0]");
        assertThat(cluster.planAfter(200)).containsExactly("urgent PREEMPTING b[0] b0");
    }

    @Test
    void amongManySharesItFindsTheOneChipThatNeedsFewest() {
        Scenario full = new Scenario(ON, "a:8");
        IntStream.range(0, 140).forEach(n -> full.running("s" + n, "a", "share-" + n / 20 + ":5"));
        IntStream.range(0, 12)
                .forEach(n -> full.running("t" + n, "a", "share-7:" + (n < 2 ? 25 : 5))
                        .age(9000));
        full.waiting("urgent", share(50)).priority(9);
        assertThat(full.plan()).containsExactly("urgent PREEMPTING a[7] t0 t1");
    }

    private record Tenant(String name, int node, int chip, int cores, int priority) {}

    @Test
    void theVictimsAreAsLowAndAsFewAsBruteForceFinds() {
        Random random = new Random(15);
        for (int round = 0; round < 150; round++) {
            Scenario small = new Scenario(ON, "n0:3", "n1:3");
            List<Tenant> tenants = fill(small, random);
            int cores = random.nextBoolean() ? 100 : 50 + random.nextInt(50);
            int chips = 1 + random.nextInt(cores == 100 ? 3 : 1);
            small.waiting("urgent", cores == 100 ? cards(chips) : share(cores)).priority(9);
            small.plan();

            Set<String> evicted = small.plan.reservations().stream()
                    .flatMap(one -> one.victims().stream())
                    .map(PodRef::name)
                    .collect(toSet());
            Set<Tenant> victims = tenants.stream()
                    .filter(tenant -> evicted.contains(tenant.name))
                    .collect(toSet());
            int least = Stream.of(0, 1)
                    .flatMap(node ->
                            Sets.powerSet(tenants.stream()
                                            .filter(tenant -> tenant.node == node)
                                            .collect(toSet()))
                                    .stream())
                    .filter(gone -> fits(tenants, gone, chips, cores))
                    .mapToInt(PreemptionTest::cost)
                    .min()
                    .orElseThrow();
            assertThat(fits(tenants, victims, chips, cores))
                    .as("round %d", round)
                    .isTrue();
            assertThat(cost(victims)).as("round %d", round).isEqualTo(least);
        }
    }

    private static List<Tenant> fill(Scenario small, Random random) {
        List<Tenant> tenants = new ArrayList<>();
        for (int chip = 0; chip < 6; chip++) {
            int count = 1 + random.nextInt(3);
            for (int n = 0; n < count; n++) {
                Tenant tenant = new Tenant(
                        "p" + tenants.size(),
                        chip / 3,
                        chip % 3,
                        100 / count - random.nextInt(2) * 10,
                        random.nextInt(3));
                small.running(
                                tenant.name,
                                "n" + tenant.node,
                                tenant.cores == 100
                                        ? "card-" + tenant.chip
                                        : "share-" + tenant.chip + ":" + tenant.cores)
                        .priority(tenant.priority)
                        .age(random.nextInt(9000));
                tenants.add(tenant);
            }
        }
        return tenants;
    }

    private static int cost(Set<Tenant> victims) {
        return 100 * victims.stream().mapToInt(Tenant::priority).max().orElse(0) + victims.size();
    }

    private static boolean fits(List<Tenant> tenants, Set<Tenant> gone, int chips, int cores) {
        int[][] used = new int[2][3];
        tenants.stream()
                .filter(tenant -> !gone.contains(tenant))
                .forEach(tenant -> used[tenant.node][tenant.chip] += tenant.cores);
        return Stream.of(used)
                .anyMatch(node ->
                        IntStream.of(node).filter(taken -> taken + cores <= 100).count() >= chips);
    }
}
