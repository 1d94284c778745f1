package io.ascenddra.plugin.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.ledger.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest {
    private static final List<TestClaim> CLAIMS = List.of(
            TestClaim.of("card", "card-2"),
            TestClaim.of("vnpu", "vnpu-1-vir05-1c-8g-0"),
            TestClaim.share("first", 0, "cores: 5, memory: 2Gi"),
            TestClaim.share("second", 0, "cores: 9, memory: 3Gi"));
    private static final Set<Integer> FOREIGN = Set.of(116);

    @TempDir
    Path folder;

    /** The foreign vNPU has the same chip and template as the claim's, and a lower id. */
    private TestNode busyNode() throws IOException {
        TestNode node = new TestNode(folder, "3x910B4");
        node.host.run("create-vnpu --chip 1 --template vir05_1c_8g");
        CLAIMS.forEach(node::prepare);
        node.report();
        return node;
    }

    private static Path file(TestNode node, String claim) {
        return node.state.resolve("ledger/" + claim + ".json");
    }

    private static List<List<Entry.Item>> items(TestNode node) {
        return node.ledger.entries().stream().map(Entry::items).toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void afterARebootEveryClaimIsRestoredWithoutAKubeletCall(boolean hdkRestoresVnpus) throws IOException {
        try (TestNode node = busyNode()) {
            node.reboot(hdkRestoresVnpus);
            node.recover();
            CLAIMS.forEach(claim -> Invariants.assertUsable(node, claim.name()));
            Invariants.assertNoOrphan(node, hdkRestoresVnpus ? FOREIGN : Set.of());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"truncated", "truncated by a power cut", "deleted"})
    void aLostLedgerIsRebuiltAsItWas(String how) throws IOException {
        try (TestNode node = busyNode()) {
            node.unprepare("first");
            List<List<Entry.Item>> before = items(node);
            for (Entry entry : node.ledger.entries()) {
                if (how.equals("deleted")) {
                    Files.delete(file(node, entry.uid()));
                } else {
                    Files.writeString(file(node, entry.uid()), "{\"vers");
                }
            }
            if (how.endsWith("power cut")) {
                node.reboot(true);
            }
            node.recover();

            assertThat(items(node)).isEqualTo(before);
            node.ledger.entries().forEach(entry -> Invariants.assertUsable(node, entry.uid()));
            assertThat(node.spec("vnpu").findValuesAsString("name")).contains("vnpu-0.0");
            assertThat(node.tryPrepare(TestClaim.of("late", "card-2"))).contains("in use (whole) by claim ml/card");
            node.unprepare("vnpu");
            Invariants.assertNoOrphan(node, FOREIGN);
        }
    }

    @Test
    void aVnpuThatTheHdkRestoresIsAdoptedWithoutItsEntryOrSpec() throws IOException {
        try (TestNode node = busyNode()) {
            List<List<Entry.Item>> before = items(node);
            Files.delete(file(node, "vnpu"));
            node.reboot(true);

            node.recover();

            assertThat(items(node)).isEqualTo(before);
            Invariants.assertNoOrphan(node, FOREIGN);
        }
    }

    @Test
    void aClaimOnAMissingChipIsUnpreparedAndItsVnpuDestroyedWhenTheChipReturns() throws IOException {
        try (TestNode node = busyNode()) {
            node.host.run("fail --call dcmi_get_device_info --code -8008 --times 9999");
            node.unprepare("vnpu");
            node.recover();
            assertThat(node.report().message()).contains("cannot yet free", "claim ml/vnpu");

            node.host.run("fail --call dcmi_get_device_info --code 0 --times 0");
            node.recover();

            assertThat(node.report().vnpus()).extracting(Vnpu::id).containsExactly(116);
        }
    }

    @Test
    void aClaimThatIsNeverUnpreparedIsFoundWithoutARestart() throws IOException {
        try (TestNode node = busyNode()) {
            node.reconciler().requestAudit();
            node.reconcile(Instant.EPOCH);
            node.deleteClaim("card");

            Stream.of(11, 14).forEach(minutes -> node.reconcile(Instant.EPOCH.plusSeconds(60L * minutes)));

            assertThat(node.ledger.entries()).extracting(Entry::uid).containsExactly("first", "second", "vnpu");
        }
    }

    @Test
    void theDamagedEntryOfADeletedClaimIsArchivedAndItsVnpuDestroyed() throws IOException {
        try (TestNode node = busyNode()) {
            for (String claim : List.of("vnpu", "first")) {
                Files.writeString(file(node, claim), "remains");
                node.deleteClaim(claim);
            }
            node.recover();

            assertThat(node.ledger.entries()).extracting(Entry::uid).containsExactly("card", "second");
            Invariants.assertNoOrphan(node, FOREIGN);
            assertThat(node.state.resolve("shares/first")).doesNotExist();
            try (Stream<Path> kept = Files.list(node.state.resolve("damaged"))) {
                assertThat(kept).hasSize(2).allSatisfy(file -> assertThat(file).hasContent("remains"));
            }
        }
    }

    @Test
    void oneEntryOfANewerReleaseLeavesTheWholeLedgerUntouched() throws IOException {
        try (TestNode node = busyNode()) {
            Files.writeString(file(node, "card"), "{\"version\": 2}");
            Files.writeString(file(node, "vnpu"), "remains");
            assertThatThrownBy(node::recover).hasMessageContainingAll("card.json", "install that release again");
            assertThat(file(node, "vnpu")).hasContent("remains");
        }
    }

    @Test
    void aVnpuThatCannotBeDestroyedIsReportedAndRetried() throws IOException {
        try (TestNode node = busyNode()) {
            node.host.run("fail --call dcmi_set_destroy_vdevice --code -8001 --times 2");
            assertThat(node.tryUnprepare("vnpu")).isNotEmpty();
            node.reconcile(Instant.EPOCH);
            assertThat(node.report().message()).contains("cannot yet free", "claim ml/vnpu", "still in use");
            assertThat(node.report().prepared())
                    .extracting(PreparedDevice::vnpuId)
                    .contains(117);

            node.reconcile(Instant.EPOCH);
            assertThat(node.report().message()).isNull();
            assertThat(node.report().vnpus()).extracting(Vnpu::id).containsExactly(116);
        }
    }

    @Test
    void aStaleClaimIsUnpreparedAfterTheGracePeriod() throws IOException {
        try (TestNode node = busyNode()) {
            node.deleteClaim("vnpu");
            node.reconciler().requestAudit();
            node.reconcile(Instant.EPOCH);
            node.reconcile(Instant.EPOCH.plusSeconds(100));
            Invariants.assertUsable(node, "vnpu");

            node.reconcile(Instant.EPOCH.plusSeconds(130));
            assertThat(node.ledger.entries()).extracting(Entry::uid).containsExactly("card", "first", "second");
            Invariants.assertNoOrphan(node, FOREIGN);
        }
    }
}
