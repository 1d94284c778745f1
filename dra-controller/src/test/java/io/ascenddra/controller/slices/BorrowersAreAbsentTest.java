package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.placement.AllocatorProfile;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.steering.SingleChipOffer;
import io.ascenddra.controller.steering.Steering;
import io.ascenddra.controller.steering.SteeringDecision;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Borrowers change no steering decision, no placement of another claim, and no slice. */
class BorrowersAreAbsentTest {
    private static final long GIB = 1L << 30;
    private static final List<String> ASKS = List.of(
            "deviceClassName: card",
            "deviceClassName: card, count: 3",
            "deviceClassName: partition",
            TestClaims.ask("share", 1, "cores: 60, memory: 20Gi", "true"),
            TestClaims.ask("share", 2, "memory: 4Gi, seats: 1", "true"));

    private static TestNode node(long seed) {
        Random random = new Random(seed);
        TestNode node = TestNode.of(4, "910B4")
                .on(List.of(TestNode.V1_34, TestNode.V1_35, TestNode.V1_37).get(random.nextInt(3)))
                .lending(random.ints(4, 0, 26).toArray());
        for (int chip = 0; chip < 4; chip++) {
            switch (random.nextInt(8)) {
                case 0 -> node.allocated("card-" + chip);
                case 1 -> node.allocated("vnpu-%d-vir05-1c-8g-0".formatted(chip));
                case 2 -> node.allocated(Map.of("cores", 30L, "memory", 8 * GIB), "share-" + chip);
                case 3 -> node.linkDown(chip);
                case 4 -> node.reserving(chip);
                default -> {}
            }
        }
        return node;
    }

    private static PodDemand pod(String name, String ask) {
        return TestClaims.demand(
                TestClaims.pod(name, "", "", TestClaims.UNSCHEDULABLE),
                TestClaims.claim(name, ask),
                TestClaims.RESOLVER);
    }

    /** Over half a minute in which the scheduler places nothing. */
    private static List<Object> decisions(NodeDevices node, List<PodDemand> pending) {
        List<Object> decisions = new ArrayList<>();
        ClusterSnapshot snapshot = new ClusterSnapshot(
                node.layout().features(),
                List.of(node),
                pending,
                Set.of("default-scheduler"),
                Instant.EPOCH,
                Instant.EPOCH,
                List.of());
        Steering steering = Steering.resuming(Map.of());
        for (int second = 100; second < 130; second += 3) {
            Steering next = steering.next(snapshot, TestClaims.MATCHER, Instant.ofEpochSecond(second));
            decisions.addAll(SteeringDecision.between(steering, next));
            decisions.add(NodeSlices.of(new NodeSliceInput(
                    node,
                    next.modesOf(node),
                    next.seatsOf(node),
                    false,
                    SingleChipOffer.on(node, pending, TestClaims.MATCHER).orElse(null))));
            steering = next;
        }
        for (String ask : ASKS) {
            Placement placement = new PlacementSimulator(TestClaims.MATCHER, AllocatorProfile.OLDEST)
                    .place(pod("p", ask).demand(), node, DeviceOrder.SCHEDULER, CostBudget.untimed());
            decisions.add(placement instanceof Placement.Fits fits ? fits.assignments() : placement);
        }
        return decisions;
    }

    @Property(tries = 60, seed = "4")
    void everyDecisionIsTheSame(@ForAll long seed) {
        Random random = new Random(seed + 1);
        List<PodDemand> owners = IntStream.range(0, random.nextInt(3))
                .mapToObj(i -> pod("owner" + i, ASKS.get(random.nextInt(ASKS.size()))))
                .toList();
        TestNode lent = node(seed);
        for (int i = 0; i < 3; i++) {
            lent.allocated(Map.of("memory", 9 * GIB), "spare-" + random.nextInt(4))
                    .prepared("gone" + i, "spare-" + random.nextInt(4), null);
        }
        List<PodDemand> all =
                new ArrayList<>(List.of(pod("borrower", TestClaims.ask("spare", 1, "memory: 2Gi", "true"))));
        all.addAll(owners);

        assertThat(decisions(lent.build(), all)).isEqualTo(decisions(node(seed).build(), owners));
    }

    @Test
    void theSchedulerIsWokenOnlyForABorrowerThatAChipHasRoomFor() {
        NodeDevices node = TestNode.of(2, "910B4")
                .on(TestNode.V1_37)
                .lending(9, 25)
                .faulty(1, "hot")
                .allocated(Map.of("memory", 5 * GIB), "spare-0")
                .build();
        Function<String, ClusterSnapshot> waitingFor = memory -> new ClusterSnapshot(
                TestNode.V1_37,
                List.of(node),
                List.of(pod("p", TestClaims.ask("spare", 1, "memory: " + memory, "true"))),
                Set.of(),
                Instant.EPOCH,
                Instant.EPOCH,
                List.of());

        assertThat(SchedulerWaker.refusedAnOffer(waitingFor.apply("4Gi"))).isTrue();
        assertThat(SchedulerWaker.refusedAnOffer(waitingFor.apply("5Gi"))).isFalse();
    }
}
