package io.ascenddra.plugin.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.ledger.Entry;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class ClaimReconcilerTest {
    static final List<RuntimeException> FAILURES =
            List.of(new KubernetesClientException("forbidden", 403, null), new IllegalStateException("malformed"));

    private static final List<String> CLAIMS = List.of("a", "b", "c");

    private final List<String> failedReads = new ArrayList<>();
    private TestNode node;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        node = new TestNode(folder, "1x910B4");
        CLAIMS.forEach(name -> node.prepare(TestClaim.share(name, 0, "memory: 1Gi")));
        node.reconciler().requestAudit();
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    @ParameterizedTest
    @FieldSource("FAILURES")
    void aClaimThatCannotBeReadDoesNotKeepOthersFromBeingUnprepared(RuntimeException failure) {
        failEveryRead("a", failure);
        node.deleteClaim("c");

        IntStream.of(0, 5, 130, 135).forEach(second -> node.reconcile(Instant.ofEpochSecond(second)));

        assertThat(node.ledger.entries()).extracting(Entry::uid).containsExactly("a", "b");
    }

    @Test
    void anApiServerOutageCostsOneCallInEachReconcileAndUnpreparesNothing() {
        CLAIMS.forEach(name -> failEveryRead(name, new KubernetesClientException("unavailable", 503, null)));

        IntStream.of(0, 200, 400, 800).forEach(second -> node.reconcile(Instant.ofEpochSecond(second)));

        assertThat(failedReads).containsExactly("a", "b", "c", "a");
        CLAIMS.forEach(name -> Invariants.assertUsable(node, name));
    }

    @Test
    void progressIsReportedBetweenApiCalls() {
        List<Integer> progressAtEachRead = new ArrayList<>();
        CLAIMS.forEach(name -> node.afterNextRead(name, () -> progressAtEachRead.add(node.progress.get())));

        node.reconcile(Instant.EPOCH);

        assertThat(progressAtEachRead).hasSize(3).doesNotHaveDuplicates();
    }

    @Test
    void theKubeletsCallsCountAsProgressBecauseTheReconcilerWaitsBehindThem() {
        node.progress.set(0);

        node.prepare(TestClaim.share("d", 0, "memory: 1Gi"));
        node.unprepare("d");

        assertThat(node.progress).hasValue(2);
    }

    private void failEveryRead(String claim, RuntimeException failure) {
        node.afterNextRead(claim, () -> {
            failedReads.add(claim);
            failEveryRead(claim, failure);
            throw failure;
        });
    }
}
