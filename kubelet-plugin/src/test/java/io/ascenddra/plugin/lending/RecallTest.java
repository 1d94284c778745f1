package io.ascenddra.plugin.lending;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.contains;
import static org.mockito.Mockito.atLeastOnce;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.doNothing;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.mockingDetails;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;

import io.ascenddra.hdk.Sensors;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.ledger.Loan;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.InOrder;

/** The clock stands still unless a test moves it, so no grace period ends by itself. */
class RecallTest {
    private static final String SAVES = "trap 'exit 7' TERM; echo; read line";
    private static final String IGNORES = "trap 'echo TERM' TERM; echo; while :; do read line; done";

    @TempDir
    Path folder;

    private LendingNode lending;
    private TestNode node;

    @BeforeEach
    void start() throws IOException {
        lending = new LendingNode(folder, "2x910B4", LendingNode.ON);
        node = lending.node;
    }

    @AfterEach
    void stop() throws IOException {
        lending.close();
    }

    private static ConditionFactory eventually() {
        return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
    }

    /** It bought all of the chip, and has used 2Gi for a window. */
    private void settleOwner() throws IOException {
        node.prepare(TestClaim.share("serve", 0, "memory: 28Gi"));
        lending.uses("serve", 2);
        lending.offerAfter(0);
        lending.offerAfter(200);
    }

    @Test
    void theShimsLearnOfEachLoanInTheOrderOfRecall() throws IOException {
        lending.withPriority(5);
        lending.borrow("high", 1);
        lending.withPriority(0);
        lending.borrow("older", 2);
        lending.borrow("younger", 3);
        long id = lending.entry("younger").loan().id();

        assertThat(lending.slots().resolve("loans")).hasContent("""
                version=1
                memory=30064771072
                graceSeconds=5
                loan=2 %d 3221225472 0
                loan=1 %d 2147483648 0
                loan=0 %d 1073741824 0
                end
                """.formatted(
                        id,
                        lending.entry("older").loan().id(),
                        lending.entry("high").loan().id()));
        assertThat(node.state.resolve("shares/younger/0/quota"))
                .content()
                .contains("policy=best-effort\n", "maxProcesses=2\n", "loan=" + id + "\n");

        node.unprepare("high");
        node.unprepare("older");
        node.unprepare("younger");
        verifyNoInteractions(node.borrowerPods);
        node.assertNothingIsLeft();
    }

    @Test
    void aCardWaitsForTheGracePeriodWhileOtherClaimsGoOn() throws Exception {
        lending.borrow("batch", 8);
        Process batch = lending.startContainer("batch", IGNORES);
        lending.startLoops();

        CompletableFuture<String> card =
                CompletableFuture.supplyAsync(() -> node.tryPrepare(TestClaim.of("card", "card-0")));

        assertThat(batch.inputReader().readLine()).isEqualTo("TERM");
        node.prepare(TestClaim.of("other", "card-1"));
        eventually()
                .untilAsserted(() ->
                        verify(node.borrowerPods, atLeastOnce()).markDisrupted(any(), contains("allocated as a card")));
        assertThat(node.cdi.resolve("npu.ascend-dra.io-batch.json")).doesNotExist();
        assertThat(lending.slots().resolve("loans")).content().contains(" 8589934592 1\n");
        verify(node.borrowerPods, never()).delete(any());
        assertThat(card).isNotDone();

        node.now = node.now.plusSeconds(5);

        assertThat(batch.waitFor()).isEqualTo(137);
        assertThat(card.get()).isEmpty();
        assertThat(node.host.run("status")).doesNotContain("true");
        eventually()
                .untilAsserted(() -> verify(node.borrowerPods, atLeastOnce()).delete(any()));
        assertThat(node.tryPrepare(TestClaim.spare("batch", 0, "memory: 8Gi"))).contains("was taken back");
    }

    @Test
    void aVnpuNeedsNoGracePeriodOnceTheBorrowerHasSavedItsWork() throws Exception {
        lending.borrow("batch", 8);
        Process batch = lending.startContainer("batch", SAVES);
        lending.startLoops();

        node.prepare(TestClaim.of("vnpu", "vnpu-0-vir05-1c-8g-0"));

        assertThat(batch.waitFor()).isEqualTo(7);
        assertThat(lending.entry("batch").recall().orElseThrow().cause()).isEqualTo(Loan.Cause.VNPU);
    }

    @Test
    void aPodWithSeveralClaimsWaitsForAllItsBorrowersAtOnce() throws Exception {
        lending.borrow("first", 1);
        node.prepare(TestClaim.spare("second", 1, "memory: 1Gi"));
        lending.startContainer("first", IGNORES);
        lending.startLoops();
        node.with(TestClaim.of("a", "card-0")).with(TestClaim.of("b", "card-1"));

        CompletableFuture<?> prepared = CompletableFuture.runAsync(() -> node.prepareAll("a", "b"));

        eventually().untilAsserted(() -> assertThat(lending.recalled()).containsExactly("first", "second"));
        assertThat(node.ledger.find("a")).isEmpty();
        node.now = node.now.plusSeconds(5);
        prepared.get();
        assertThat(node.ledger.find("b")).isPresent();
    }

    @Test
    void aShareTakesBackOnlyWhatItNeedsFromTheLowestPriorityAndTheYoungest() throws IOException {
        lending.borrow("older", 6);
        lending.borrow("younger", 6);
        lending.withPriority(5);
        lending.borrow("high", 6);
        lending.withPriority(-5);
        lending.borrow("too-small-to-matter", 1);
        lending.startLoops();

        node.prepare(TestClaim.share("fits", 0, "memory: 9Gi"));
        assertThat(lending.recalled()).isEmpty();
        node.prepare(TestClaim.share("serve", 0, "memory: 5Gi"));
        assertThat(lending.recalled()).containsExactly("younger");
        assertThat(lending.slotOf("serve")).isEqualTo(lending.slotOf("younger"));

        node.prepare(TestClaim.share("alone", 0, "memory: 1Gi").configured("kind: ShareConfig, lend: false"));
        assertThat(lending.recalled()).hasSize(4);
        assertThat(lending.slots().resolve("loans")).doesNotExist();
    }

    @Test
    void aShareGetsTheProcessesThatABorrowerHad() {
        node.prepare(TestClaim.spare("workers", 0, "memory: 1Gi, processes: 30"));
        lending.borrow("batch", 1);
        lending.startLoops();

        node.prepare(TestClaim.share("serve", 0, "memory: 1Gi, processes: 10"));

        assertThat(lending.recalled()).containsExactly("batch");
    }

    @Test
    void aClaimThatIsRefusedEndsNoBorrower() throws IOException {
        settleOwner();
        lending.borrow("batch", 8);

        assertThat(node.tryPrepare(TestClaim.of("card", "card-0"))).contains("is not free");

        assertThat(lending.recalled()).isEmpty();
    }

    @Test
    void aBorrowerThatNoLongerFitsIsEvictedInsteadOfWaiting() throws IOException {
        settleOwner();
        lending.uses("serve", 21);

        assertThat(node.tryPrepare(TestClaim.spare("batch", 0, "memory: 8Gi")))
                .contains("no longer has that much to lend");

        InOrder order = inOrder(node.borrowerPods);
        order.verify(node.borrowerPods).markDisrupted(any(), any());
        order.verify(node.borrowerPods).delete(any());
        assertThat(node.events).anyMatch(event -> event.reason().equals("NpuSpareReclaimed"));
        lending.borrow("smaller", 7);
    }

    @Test
    void aHungBorrowerIsKilledWhenThePluginIsBackWithoutTheApiServerOrASecondGracePeriod() throws Exception {
        settleOwner();
        lending.borrow("batch", 8);
        Process batch = lending.startContainer("batch", IGNORES);
        lending.markRecalled("serve", "batch", Duration.ofSeconds(6));
        doThrow(new KubernetesClientException("no route"))
                .when(node.borrowerPods)
                .markDisrupted(any(), any());

        node.recover();
        lending.startLoops();

        assertThat(batch.waitFor()).isEqualTo(137);
        eventually().until(() -> lending.entry("batch").hasEnded());
    }

    @Test
    void aHungBorrowerIsKilledWhileTheLedgerCannotBeWritten() throws Exception {
        settleOwner();
        lending.borrow("batch", 8);
        Process batch = lending.startContainer("batch", IGNORES);
        Files.createDirectories(node.state.resolve("ledger/draft/blocked"));
        lending.startLoops();

        lending.markRecalled("serve", "batch", Duration.ofSeconds(6));

        assertThat(batch.waitFor()).isEqualTo(137);
        assertThat(lending.recalled()).isEmpty();
    }

    @Test
    void aProcessThatHasTheChipOpenIsLeftToItsShimUntilTheGracePeriodEnds() throws Exception {
        settleOwner();
        lending.borrow("batch", 8);
        Process worker = lending.startContainer("batch", SAVES);
        Process launcher = lending.startContainer("batch", SAVES);
        lending.opensChip(worker);
        lending.startLoops();

        // A time that has yet to come counts as now, however late the plugin reads it.
        lending.markRecalled("serve", "batch", Duration.ofHours(-1));

        assertThat(launcher.waitFor()).isEqualTo(7);
        eventually().until(() -> !lending.recalled().isEmpty());
        node.now = node.now.plusSeconds(5);
        assertThat(worker.waitFor()).isEqualTo(137);
    }

    @Test
    void aBorrowerThatEndedUnseenIsNotUnpreparedBeforeItsPodIsMarked() throws IOException {
        settleOwner();
        lending.borrow("batch", 8);
        lending.markRecalled("serve", "batch", Duration.ZERO);
        doThrow(new KubernetesClientException("no route"))
                .when(node.borrowerPods)
                .markDisrupted(any(), any());
        assertThat(node.tryUnprepare("batch")).contains("no route");

        doNothing().when(node.borrowerPods).markDisrupted(any(), any());
        node.recover();
        node.unprepare("batch");

        assertThat(node.events).anyMatch(event -> event.message().contains("an owner of the chip needs its memory"));
        verify(node.borrowerPods).delete(any());
    }

    @Test
    void aMarkOfAnEarlierLoanInTheSlotRecallsNothing() throws IOException {
        settleOwner();
        lending.borrow("batch", 8);
        lending.markRecalled("serve", "batch", Duration.ZERO);
        node.unprepare("batch");

        lending.borrow("batch", 4);
        node.unprepare("batch");

        verify(node.borrowerPods, times(1)).markDisrupted(any(), any());
    }

    @Test
    void aBorrowerWhoseLedgerEntryWasLostIsRecalled() throws IOException {
        lending.borrow("batch", 8);
        Files.writeString(node.state.resolve("ledger/batch.json"), "{");

        node.recover();

        assertThat(lending.recalled()).containsExactly("batch");
        assertThat(node.cdi).isEmptyDirectory();
    }

    @Test
    void memoryThatTheDriverFreesLateEndsNoSecondBorrower() throws IOException {
        lending.borrow("older", 10);
        lending.borrow("younger", 10);
        lending.uses("younger", 10);
        lending.offerAfter(0);
        TestClaim share = TestClaim.share("serve", 0, "memory: 12Gi");
        node.tryPrepareAtOnce(share);
        lending.endsUnfreed("younger");
        node.settleLoans();

        node.tryPrepareAtOnce(share);

        assertThat(lending.recalled()).containsExactly("younger");
        assertThat(lending.offerAfter(0).memory()).hasToString("13Gi");
    }

    @Test
    void aCardWaitsForTheDriverToFreeABorrowerThatEndedBeforeItsTurn() throws IOException {
        lending.borrow("batch", 8);
        lending.uses("batch", 8);
        TestClaim card = TestClaim.of("card", "card-0");
        node.tryPrepareAtOnce(card);
        lending.endsUnfreed("batch");
        node.settleLoans();
        Sensors sensors = node.hardware.hdk().sensors();
        clearInvocations(sensors);

        CompletableFuture<String> prepared = CompletableFuture.supplyAsync(() -> node.tryPrepare(card));

        eventually()
                .until(() -> prepared.isDone()
                        || mockingDetails(sensors).getInvocations().size() > 1);
        assertThat(node.ledger.find("card")).isEmpty();
        lending.freeAll();
        assertThat(prepared.join()).isEmpty();
    }

    @Test
    void aLaterPodOfTheSameNameIsNotEvicted() throws IOException {
        settleOwner();
        lending.borrow("batch", 8);
        lending.markRecalled("serve", "batch", Duration.ZERO);
        node.pod("ml", "p").orElseThrow().getMetadata().setUid("recreated");

        node.settleLoans();

        assertThat(lending.entry("batch").hasEnded()).isTrue();
        verifyNoInteractions(node.borrowerPods);
    }

    @Test
    void aPolicyThatForbidsTheEvictionLeavesNoPodStuck() throws IOException {
        settleOwner();
        lending.borrow("batch", 8);
        lending.markRecalled("serve", "batch", Duration.ZERO);
        KubernetesClientException denied = new KubernetesClientException("denied by a webhook", 403, null);
        doThrow(denied).when(node.borrowerPods).markDisrupted(any(), any());
        doThrow(denied).when(node.borrowerPods).delete(any());

        node.unprepare("batch");

        verify(node.borrowerPods).delete(any());
    }

    @Test
    void anOwnerNeedsNoFreeDiskSpaceToRecallALoan() throws IOException {
        node.prepare(TestClaim.share("serve", 0, "memory: 1Gi"));

        assertThat(lending.slots().resolve("0")).hasBinaryContent(new byte[4608 + 20 * 16]);
    }
}
