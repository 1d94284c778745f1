package io.ascenddra.plugin.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.ledger.Entry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A claim is reallocated and prepared while the plugin acts on an earlier read of it. */
class ReallocationRaceTest {
    private static final TestClaim ORIGINAL = TestClaim.of("a", "card-0");
    private static final TestClaim REALLOCATED = TestClaim.of("a", "card-1");

    private TestNode node;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        node = new TestNode(folder, "2x910B4");
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"card-0", "card-1"})
    void theReconcilerKeepsAClaimThatWasPreparedAfterItsCheck(String newDevice) {
        node.prepare(ORIGINAL);
        deallocateAndAuditAt(0);

        node.afterNextRead("a", () -> node.prepare(TestClaim.of("a", newDevice)));
        node.reconcile(Instant.ofEpochSecond(130));

        assertPreparedWith(newDevice);
    }

    @Test
    void aNewAllocationGetsItsOwnGracePeriod() {
        node.prepare(ORIGINAL);
        deallocateAndAuditAt(0);
        node.prepare(REALLOCATED);
        deallocateAndAuditAt(110);

        node.reconcile(Instant.ofEpochSecond(130));
        assertPreparedWith("card-1");

        node.reconcile(Instant.ofEpochSecond(240));
        assertThat(node.ledger.entries()).isEmpty();
    }

    @Test
    void aSlowPrepareOfTheOldAllocationDoesNotReplaceTheNewOne() {
        node.afterNextRead("a", () -> node.prepare(REALLOCATED));

        String error = node.tryPrepare(ORIGINAL);

        assertPreparedWith("card-1");
        assertThat(error).contains("claim ml/a", "the kubelet will retry");
    }

    private void deallocateAndAuditAt(int second) {
        node.with(TestClaim.of("a"));
        node.reconciler().requestAudit();
        node.reconcile(Instant.ofEpochSecond(second));
    }

    private void assertPreparedWith(String device) {
        assertThat(node.ledger.entries())
                .flatExtracting(Entry::items)
                .extracting(Entry.Item::device)
                .containsExactly(device);
        Invariants.assertUsable(node, "a");
    }
}
