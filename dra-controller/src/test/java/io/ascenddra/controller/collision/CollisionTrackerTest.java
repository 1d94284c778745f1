package io.ascenddra.controller.collision;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.controller.TestNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CollisionTrackerTest {
    private static TestNode node() {
        return TestNode.of(2, "910B4");
    }

    @Test
    void aPreparedClaimWinsAndOfTwoUnpreparedClaimsOnlyOneLoses() {
        assertThat(CollisionDetector.on(
                        node().allocated("card-0", "card-0", "card-1").build()))
                .containsOnlyKeys("1");
        assertThat(CollisionDetector.on(node().allocated("card-0", "card-0")
                        .prepared("1", "card-0", null)
                        .build()))
                .containsOnlyKeys("0");
        assertThat(CollisionDetector.on(
                        node().allocated("share-0", "card-0", "share-0").build()))
                .containsOnlyKeys("1");
    }

    @Test
    void aBrokenLinkCollidesOnlyWithAPodThatHasAnotherChipAndIsNotPrepared() {
        assertThat(CollisionDetector.on(node().linkDown(0)
                        .usedBy("card-0", "a")
                        .usedBy("card-1", "b")
                        .build()))
                .isEmpty();
        TestNode together = node().linkDown(0).usedBy("card-0", "a").usedBy("card-1", "a");
        assertThat(CollisionDetector.on(together.build()))
                .containsExactly(
                        Map.entry(
                                "0",
                                "device card-0 cannot be prepared: its chip serves only pods with one chip (its HCCS link is down)"));
        assertThat(CollisionDetector.on(together.prepared("0", "card-0", null).build()))
                .isEmpty();
    }

    @Test
    void onlyTheExcessSharesLose() {
        NodeDevices node = node().allocated(Map.of("cores", 40L), "share-0", "share-0", "share-0")
                .allocated("share-0")
                .build();
        assertThat(CollisionDetector.on(node))
                .containsExactly(
                        Map.entry("2", "device share-0 cannot be prepared: chip 0 has only 20 cores and 26Gi left"));
    }

    @Test
    void aClaimAlsoCollidesWithADeletedClaimAForeignVnpuAndAFault() {
        assertThat(CollisionDetector.on(node().allocated("card-0")
                        .prepared("gone", "card-0", null)
                        .build()))
                .hasSize(1);
        assertThat(CollisionDetector.on(node().allocated("card-0")
                        .with(new Vnpu(0, 100, "vir05_1c_8g", null, true))
                        .build()))
                .hasSize(1);
        assertThat(CollisionDetector.on(node().allocated("share-0", "share-0")
                        .prepared("0", "share-0", null)
                        .broken(0)
                        .build()))
                .containsOnlyKeys("1");
    }

    @Test
    void theReportOfAStoppedPluginIsIgnored() {
        assertThat(CollisionDetector.on(node().allocated("card-0")
                        .prepared("gone", "card-0", null)
                        .stopped()
                        .build()))
                .isEmpty();
    }

    @Test
    void aCollisionIsRepairedOnlyIfItLastsAndOnlyUntilThatSucceeds() {
        CollisionTracker repairs = new CollisionTracker(CollisionDetector::on);
        List<Integer> attempts = new ArrayList<>();
        for (int second = 0; second < 10; second++) {
            int now = second;
            repairs.update(
                    node().allocated("card-0", second == 2 ? "card-1" : "card-0")
                            .build(),
                    Instant.ofEpochSecond(now));
            boolean comesBack =
                    repairs.apply((uid, why) -> attempts.add(now) && attempts.size() == 2, Instant.ofEpochSecond(now));
            assertThat(comesBack).isEqualTo(second != 2 && second < 7);
        }
        assertThat(attempts).containsExactly(6, 7);
    }

    @Test
    void anUnpreparedClaimLosesAKindOfDeviceThatItsChipRefuses() {
        List<Chip> chips = Fixtures.chips(3, "910B4");
        TestNode node = new TestNode(List.of(
                chips.get(0).withCannotShare("no flag"),
                chips.get(1).withCannotSplit("no vNPUs"),
                chips.get(2).withCannotShare("no flag").withCannotSplit("no vNPUs")));

        assertThat(CollisionDetector.on(node.allocated("share-0", "share-0", "vnpu-1-vir05-1c-8g-0", "card-2")
                        .prepared("0", "share-0", null)
                        .build()))
                .containsExactly(
                        Map.entry("1", "device share-0 cannot be prepared: no flag"),
                        Map.entry("2", "device vnpu-1-vir05-1c-8g-0 cannot be prepared: no vNPUs"));
    }

    @Test
    void aBorrowerLosesOnlyToItsOfferAndMakesNoOtherClaimLose() {
        TestNode node = TestNode.of(3, "910B4")
                .on(TestNode.V1_37)
                .lending(25, 4, 25)
                .allocated(Map.of("memory", 8L << 30), "spare-0", "spare-1", "spare-2")
                .allocated("card-0")
                .prepared("running", "spare-0", null);

        assertThat(CollisionDetector.on(node.build()))
                .containsOnly(
                        Map.entry(
                                "0",
                                "device spare-0 cannot be prepared: its chip lends nothing (the chip is in use as a card)"),
                        Map.entry("1", "device spare-1 cannot be prepared: its chip lends only 4Gi"));
        assertThat(CollisionDetector.on(node.settings("").build())).containsOnlyKeys("0", "1", "2");
    }

    @Test
    void aPreparedLoanIsLeftOnlyOnceLendingIsOff() {
        TestNode node = node().on(TestNode.V1_37)
                .lending(0, 25)
                .prepared("borrower", "spare-0", null)
                .prepared("owner", "share-0", null);

        assertThat(CollisionDetector.loansLeftOn(node.build())).isEmpty();
        assertThat(CollisionDetector.loansLeftOn(node.settings("").build()))
                .containsExactly(Map.entry("borrower", "lending is off"));
    }
}
