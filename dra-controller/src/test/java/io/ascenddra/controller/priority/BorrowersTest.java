package io.ascenddra.controller.priority;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Borrowers change no reservation and no eviction. */
class BorrowersTest {
    private static final String EVERYTHING = "{preemption: {enabled: true}, consolidation: {enabled: true}}";

    private static Scenario generated(long seed) {
        Random random = new Random(seed);
        Scenario cluster = new Scenario(random.nextBoolean() ? EVERYTHING : "", "a:4", "b:4");
        for (int i = 0; i < 8; i++) {
            String device = List.of("card-%d", "share-%d:30", "share-%d:80", "vnpu-%d-vir05-1c-8g-0")
                    .get(random.nextInt(4))
                    .formatted(i % 4);
            Scenario.TestPod pod = cluster.running("owner" + i, i < 4 ? "a" : "b", device)
                    .priority(random.nextInt(3))
                    .age(3000 + i);
            if (random.nextBoolean()) {
                pod.of("ReplicaSet", "set" + i);
            }
        }
        for (int i = 0; i < 3; i++) {
            String ask = random.nextBoolean()
                    ? Scenario.cards(1 + random.nextInt(4))
                    : Scenario.share(75 + random.nextInt(25));
            cluster.waiting("waiter" + i, ask).priority(random.nextInt(3)).age(20 + random.nextInt(900));
        }
        return cluster;
    }

    @Test
    void generatedClustersGetTheSamePlansWithAndWithoutBorrowers() {
        Set<String> phases = new HashSet<>();
        for (long seed = 0; seed < 60; seed++) {
            Scenario without = generated(seed * 7919);
            Scenario with = generated(seed * 7919);
            Random random = new Random(seed);
            for (int i = 0; i < 6; i++) {
                with.running("borrower" + i, i < 3 ? "a" : "b", "spare-" + random.nextInt(4))
                        .priority(random.nextInt(20) - 10)
                        .of("ReplicaSet", "batch");
                with.waiting("queued" + i, Scenario.SPARE.replace("1Gi", "25Gi"))
                        .priority(random.nextInt(20) - 10)
                        .age(2000);
            }
            for (int round = 0; round < 2; round++) {
                assertThat(with.planAfter(5)).as("seed %d", seed).isEqualTo(without.planAfter(5));
                without.plan
                        .reservations()
                        .forEach(one -> phases.add(one.phase().name()));
            }
        }
        assertThat(phases).contains("WAITING", "PREEMPTING", "CONSOLIDATING");
    }

    @Test
    void aPodThatAcceptsSpareCapacityPreemptsNothing() {
        Scenario cluster = new Scenario(EVERYTHING, "a:1");
        cluster.running("owner", "a", "card-0");
        cluster.waiting("batch", Scenario.SPARE).priority(100).age(2000);

        assertThat(cluster.plan()).isEmpty();
    }

    @Test
    void aBorrowersCpuIsLeftToTheSchedulerIfThatMayPreemptIt() {
        Scenario cluster = new Scenario(EVERYTHING, "a:2");
        cluster.running("owner", "a", "card-0");
        Scenario.TestPod borrower =
                cluster.running("borrower", "a", "spare-1").cpu(190).priority(10);
        cluster.waiting("job", Scenario.cards(2)).cpu(10).priority(10);
        assertThat(cluster.plan()).isEmpty();

        borrower.priority(-10);
        assertThat(cluster.planAfter(60)).containsExactly("job PREEMPTING a[0, 1] owner");
    }
}
