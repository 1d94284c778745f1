package io.ascenddra.plugin.lending;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.awaitility.Awaitility.await;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;

import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BorrowerRulesTest {
    private static final TestClaim BATCH = TestClaim.spare("batch", 0, "memory: 1Gi");
    private static final String USES_BATCH = """
            resourceClaims: [{name: npu, resourceClaimName: batch}, {name: card, resourceClaimName: card}],
            containers: [{name: main, securityContext: {privileged: %s}, resources: {claims: [{name: npu}]}}, {name: second, resources: {claims: [%s]}}]""";

    @TempDir
    Path folder;

    @Test
    void whatSpareCapacityCannotHonourIsRefusedWithItsReason() throws IOException {
        try (LendingNode lending = new LendingNode(folder, "2x910B4", LendingNode.ON)) {
            TestNode node = lending.node.with(TestClaim.of("card", "card-1"));
            assertThat(node.tryPrepare(TestClaim.spare("batch", 0, "memory: 1Gi, cores: 10")))
                    .contains("cannot honour capacity.requests.cores");
            assertThat(node.tryPrepare(BATCH.configured("kind: ShareConfig, policy: fixed-share")))
                    .contains("cannot honour policy fixed-share");
            assertThat(node.tryPrepare(TestClaim.of("batch", "spare-0"))).contains("add capacity.requests.memory");
            assertThat(node.tryPrepare(TestClaim.of("batch", "spare-0, adminAccess: true")))
                    .contains("allows no adminAccess");
            assertThat(node.withPod(USES_BATCH.formatted(true, "")).tryPrepare(BATCH))
                    .contains("container main is privileged");
            assertThat(node.withPod(USES_BATCH.formatted(false, "{name: card}")).tryPrepare(BATCH))
                    .contains("spare capacity and another NPU");
            node.assertNothingIsLeft();
            node.withPod(USES_BATCH.formatted(false, ""))
                    .prepare(BATCH.configured("kind: ShareConfig, policy: best-effort"));
        }
    }

    @Test
    void aBorrowerIsRecordedForBillingAsSpareWhateverItsClass() throws IOException {
        try (LendingNode lending = new LendingNode(folder, "2x910B4", LendingNode.ON)) {
            lending.node.prepare(BATCH);

            assertThat(lending.entry("batch").usage().resources().get(0).policy())
                    .isEqualTo("spare");
        }
    }

    @Test
    void aVnpuEndsTheBorrowersOfBothChipsOfACardThatSplitsAsOne() throws IOException {
        try (LendingNode lending = new LendingNode(folder, "2x310P3-duo", LendingNode.ON)) {
            lending.node.prepare(BATCH);
            lending.startLoops();

            lending.node.prepare(TestClaim.of("vnpu", "vnpu-1-vir02-0"));

            assertThat(lending.recalled()).containsExactly("batch");
            assertThat(lending.offerOf(0).whyNone()).isEqualTo("the chip is split into vNPUs");
        }
    }

    @Test
    void turningLendingOffRecallsTheLoansThatTheControllerLeavesAndRefusesNewOnes() throws IOException {
        try (LendingNode before = new LendingNode(folder, "2x910B4", LendingNode.ON)) {
            before.node.prepare(BATCH);
        }
        try (LendingNode lending = new LendingNode(folder, "2x910B4", "")) {
            lending.node.restart();
            lending.node.now = lending.node.now.plusSeconds(120);
            lending.node.settleLoans();
            assertThat(lending.recalled()).isEmpty();

            lending.node.now = lending.node.now.plusSeconds(1);
            lending.startLoops();

            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !lending.recalled().isEmpty());
            assertThat(lending.entry("batch").hasEnded()).isFalse();
            lending.node.now = lending.node.now.plusSeconds(7);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> lending.entry("batch").hasEnded());

            assertThat(lending.node.tryPrepare(TestClaim.spare("later", 0, "memory: 1Gi")))
                    .contains("lending is off");
            assertThat(lending.node.lender().addOffersTo(lending.node.report()).spare())
                    .isNull();
            verifyNoInteractions(lending.node.borrowerPods);
        }
    }

    @Test
    void withLendingOffNoLoopRunsAndAPrepareReadsNoProcesses() throws IOException {
        try (LendingNode lending = new LendingNode(folder, "2x910B4", "")) {
            lending.node.lender().start(name -> fail("started the loop " + name), () -> {});
            lending.node.lender().sample();
            lending.node.prepare(TestClaim.share("serve", 0, "memory: 1Gi"));

            verify(lending.node.hardware.hdk().sensors(), never()).readProcesses(anyInt());
        }
    }

    @Test
    void aChipThatCannotBeSharedIsNotSampled() throws IOException {
        try (LendingNode lending = new LendingNode(folder, "2x950", LendingNode.ON)) {
            assertThat(lending.offerOf(0).whyNone()).contains("no shares on this mainboard");

            verify(lending.node.hardware.hdk().sensors(), never()).readProcesses(anyInt());
        }
    }

    @Test
    void withLendingOffAShareWaitsForNoProcessSinceThePluginSeesNone() throws IOException {
        try (LendingNode before = new LendingNode(folder, "2x910B4", LendingNode.ON)) {
            before.node.prepare(BATCH);
        }
        try (LendingNode lending = new LendingNode(folder, "2x910B4", "")) {
            lending.node.restart();
            lending.node.now = lending.node.now.plusSeconds(121);
            lending.node.settleLoans();
            lending.node.now = lending.node.now.plusSeconds(7);
            lending.node.settleLoans();
            assertThat(lending.entry("batch").hasEnded()).isTrue();

            lending.node.prepare(TestClaim.share("serve", 0, "memory: 1Gi"));

            verify(lending.node.hardware.hdk().sensors(), never()).readProcesses(anyInt());
        }
    }

    @Test
    void aBorrowerWhoseSiblingDieHasBecomeACardIsEvictedInsteadOfWaiting() throws IOException {
        try (LendingNode lending = new LendingNode(folder, "2xA3", LendingNode.ON)) {
            lending.node.prepare(TestClaim.of("card", "card-1"));

            assertThat(lending.node.tryPrepare(BATCH)).contains("so the pod is evicted");

            verify(lending.node.borrowerPods).delete(any());
        }
    }

    @Test
    void aCardLeavesTheBorrowerOfItsSiblingDieAlone() throws IOException {
        try (LendingNode lending = new LendingNode(folder, "2xA3", LendingNode.ON)) {
            lending.node.prepare(BATCH);

            lending.node.prepare(TestClaim.of("card", "card-1"));

            assertThat(lending.recalled()).isEmpty();
        }
    }
}
