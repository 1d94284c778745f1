package io.ascenddra.plugin.reset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.contains;
import static org.mockito.Mockito.atLeastOnce;
import static org.mockito.Mockito.verify;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.Reset.Phase;
import io.ascenddra.plugin.TestClaim;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Chip 0 has a borrower with a process, and goes down with chip 1. */
class ResetWithBorrowersTest {
    @TempDir
    Path folder;

    private ResettableNode node;
    private Process batch;

    @BeforeEach
    void start() throws IOException {
        node = new ResettableNode(folder, "4x310P3-duo");
        node.plugin.withPod("containers: [{name: main}]", "phase: Running");
        node.plugin.prepare(TestClaim.spare("batch", 0, "memory: 2Gi"));
        batch = node.host.startContainer(folder.resolve("container"), 0);
        node.plugin.mountShare(batch.pid(), "batch");
    }

    @AfterEach
    void stop() throws IOException {
        batch.destroyForcibly();
        node.close();
    }

    private boolean isRecalled(String claim) {
        return node.plugin.ledger.find(claim).orElseThrow().recall().isPresent();
    }

    private void needsAutomaticReset() {
        node.health = Fixtures.settings("health: {autoReset: true}").health();
        node.host.run("health --chip 1 --level 2 --code 0x80E18008");
        node.plugin.monitor().poll();
        node.settle();
    }

    @Test
    void anAutomaticResetEvictsTheBorrowersOfItsGroupAndWaitsForTheirEnd() throws Exception {
        node.plugin.prepare(TestClaim.spare("elsewhere", 2, "memory: 2Gi"));
        node.plugin.with(TestClaim.spare("only-allocated", 0, "memory: 2Gi"));

        needsAutomaticReset();

        assertThat(node.last().phase()).isEqualTo(Phase.PREPARING);
        node.plugin.settleLoans();
        batch.waitFor();
        node.plugin.settleLoans();
        node.boot();
        assertThat(node.resetCounts()).containsExactly(1, 1, 0, 0);
        assertThat(node.eventReasons()).containsExactly("NpuResetStarted", "NpuResetSucceeded");
        verify(node.plugin.borrowerPods, atLeastOnce()).markDisrupted(any(), contains("the chip is being reset"));
        assertThat(isRecalled("elsewhere")).isFalse();
        node.plugin.unprepare("batch");
    }

    @Test
    void noBorrowerIsRecalledWhileSomethingElseIsInTheWay() {
        node.plugin.with(TestClaim.share("serve", 1, "memory: 2Gi"));

        needsAutomaticReset();
        node.request(0, 0, 1);
        node.settle();

        assertThat(node.eventReasons()).containsExactly("NpuResetPostponed", "NpuResetRefused");
        assertThat(node.last().message()).contains("in use by claim ml/serve;");
        assertThat(isRecalled("batch")).isFalse();
    }

    @Test
    void norForAResetThatAClaimGetsAheadOfAfterTheFirstCheck() throws IOException {
        node.request(0, 0, 1);
        node.reconciler.reconcile();
        assertThat(node.last().phase()).isEqualTo(Phase.PREPARING);
        node.plugin.with(TestClaim.share("serve", 1, "memory: 2Gi"));

        node.settle();

        assertThat(node.last().phase()).isEqualTo(Phase.REFUSED);
        assertThat(isRecalled("batch")).isFalse();
    }

    @Test
    void aPluginThatRestartsAfterTheRecallsStillWaitsForTheirEnd() throws Exception {
        node.request(0, 0, 1);
        node.settle();
        assertThat(isRecalled("batch")).isTrue();

        node.restart();
        node.settle();

        node.plugin.settleLoans();
        batch.waitFor();
        node.plugin.settleLoans();
        node.boot();
        assertThat(node.last().phase()).isEqualTo(Phase.SUCCEEDED);
    }

    @Test
    void borrowersThatAreRecalledLongAfterTheRequestHaveTheirWholeMinute() throws IOException {
        node.request(0, 0, 1);
        node.reconciler.reconcile();
        node.now = node.now.plusSeconds(120);
        node.restart();
        node.settle();
        assertThat(isRecalled("batch")).isTrue();

        node.now = node.now.plusSeconds(60);
        node.settle();

        assertThat(node.last().phase()).isEqualTo(Phase.PREPARING);
    }

    @Test
    void aRequestedResetIsRefusedIfItsBorrowerDoesNotEnd() {
        node.request(0, 0, 1);
        node.settle();
        assertThat(isRecalled("batch")).isTrue();
        assertThat(node.last().phase()).isEqualTo(Phase.PREPARING);

        node.now = node.now.plusSeconds(61);
        node.settle();

        assertThat(node.last().phase()).isEqualTo(Phase.REFUSED);
        assertThat(node.last().message()).contains("claim ml/batch");
        assertThat(node.resetCounts()).containsOnly(0);
    }
}
