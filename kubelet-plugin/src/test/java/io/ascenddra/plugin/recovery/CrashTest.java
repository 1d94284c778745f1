package io.ascenddra.plugin.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.atLeastOnce;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.verify;

import io.ascenddra.api.RefusedException;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.ledger.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class CrashTest {
    static final List<TestClaim> CLAIMS = List.of(
            TestClaim.of("card", "card-1").configured("kind: CardConfig, shared: true"),
            TestClaim.of("vnpu", "vnpu-1-vir05-1c-8g-0"),
            TestClaim.share("share", 1, "cores: 5, memory: 2Gi"),
            TestClaim.spare("spare", 1, "memory: 2Gi"));
    static final String LENDING = "spare: {enabled: true}";
    static final List<String> DCMI_CALLS = List.of(
            "dcmi_get_device_info",
            "dcmi_create_vdevice",
            "dcmi_set_destroy_vdevice",
            "dcmi_get_device_share_enable",
            "dcmi_set_device_share_enable");

    private final KillSwitch killSwitch = new KillSwitch();

    @TempDir
    Path folder;

    /** A node with an unrelated claim on chip 0, which no crash may affect. */
    private TestNode node() throws IOException {
        TestNode node = new TestNode(
                folder, SimulatedHost.install(folder.resolve("host"), "2x910B4"), LENDING, killSwitch::wrap);
        node.prepare(TestClaim.of("bystander", "vnpu-0-vir10-3c-16g-0"));
        return node;
    }

    private static void assertOnlyTheBystanderRemains(TestNode node) throws IOException {
        Invariants.assertConsistent(node, Set.of(), Set.of("bystander"));
        assertThat(node.ledger.entries()).extracting(Entry::uid).containsExactly("bystander");
        assertThat(node.state.resolve("shares")).isEmptyDirectory();
        assertThat(node.state.resolve("ledger")).isDirectoryNotContaining("glob:**/draft");
    }

    @ParameterizedTest
    @FieldSource("CLAIMS")
    void aPrepareThatIsKilledAtAnyStepIsUndoneAtTheNextStartOrFinishedByARetry(TestClaim claim) throws IOException {
        try (TestNode node = node()) {
            int step = 0;
            for (; killSwitch.killAfter(step, () -> node.prepare(claim)); step++) {
                node.recover();
                assertOnlyTheBystanderRemains(node);
                assertThat(node.host.run("status")).doesNotContain("true");

                assertThat(killSwitch.killAfter(step, () -> node.prepare(claim)))
                        .as("killed again at step %d", step)
                        .isTrue();
                node.restart();
                node.prepare(claim);
                Invariants.assertUsable(node, claim.name());
                node.unprepare(claim.name());
            }
            assertThat(step).isGreaterThan(8);
        }
    }

    @ParameterizedTest
    @FieldSource("CLAIMS")
    void anUnprepareThatIsKilledAtAnyStepIsFinishedByARetry(TestClaim claim) throws IOException {
        try (TestNode node = node()) {
            int step = 0;
            node.prepare(claim);
            for (; killSwitch.killAfter(step, () -> node.unprepare(claim.name())); step++) {
                node.recover();
                Invariants.assertNoOrphan(node, Set.of());
                node.unprepare(claim.name());
                assertOnlyTheBystanderRemains(node);
                node.prepare(claim);
            }
            assertThat(step).isGreaterThan(3);
        }
    }

    @ParameterizedTest
    @FieldSource("CLAIMS")
    void aRepeatedPrepareThatIsKilledAtAnyStepLosesNothing(TestClaim claim) throws IOException {
        try (TestNode node = node()) {
            node.prepare(claim);
            int step = 0;
            for (; killSwitch.killAfter(step, () -> node.prepare(claim)); step++) {
                node.restart();
                Invariants.assertUsable(node, claim.name());
            }
            assertThat(step).as("kills").isGreaterThan(5);
        }
    }

    @Test
    void aRecallThatIsKilledAtAnyStepIsFinishedByTheRetryOfItsCard() throws IOException {
        TestClaim card = TestClaim.of("card", "card-1");
        try (TestNode node = node().withPod("containers: [{name: main}]", "phase: Running")) {
            Runnable recall = () -> {
                node.tryPrepareAtOnce(card);
                node.settleLoans();
            };
            int step = 0;
            for (boolean killed = true; killed; step++) {
                node.prepare(TestClaim.spare("spare", 1, "memory: 2Gi"));
                killed = killSwitch.killAfter(step, recall);
                node.recover();
                Invariants.assertNoOrphan(node, Set.of());
                clearInvocations(node.borrowerPods);

                recall.run();
                node.prepare(card);

                verify(node.borrowerPods, atLeastOnce()).delete(any());
                Invariants.assertNoOrphan(node, Set.of());
                node.unprepare("spare");
                Invariants.assertUsable(node, "card");
                node.unprepare("card");
                assertOnlyTheBystanderRemains(node);
            }
            assertThat(step).isGreaterThan(8);
        }
    }

    @ParameterizedTest
    @FieldSource("CLAIMS")
    void eachDcmiCallFailingInTurnLeavesNothingBehind(TestClaim claim) throws IOException {
        try (TestNode node = node()) {
            int refusals = 0;
            for (String call : DCMI_CALLS) {
                for (String when : List.of("", " --after-effect")) {
                    for (int skipped = 0; skipped < (call.equals("dcmi_get_device_info") ? 8 : 2); skipped++) {
                        node.host.run("fail --call %s --code -8005 --skip %d%s".formatted(call, skipped, when));
                        if (node.tryPrepare(claim).isEmpty()) {
                            node.tryUnprepare(claim.name());
                        } else {
                            refusals++;
                        }
                        node.host.run("fail --call %s --code 0 --times 0".formatted(call));
                        node.reconcile(Instant.EPOCH);
                        assertOnlyTheBystanderRemains(node);
                        node.recover();
                        assertOnlyTheBystanderRemains(node);
                    }
                }
            }
            assertThat(refusals).isGreaterThan(3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"dcmi_get_multi_die_policy", "dcmi_set_multi_die_policy"})
    void aFailingCallForALoneDieLeavesNothingBehind(String call) throws IOException {
        try (TestNode node = new TestNode(folder, "2xA3")) {
            node.host.run("fail --call %s --code -8005".formatted(call));

            assertThat(node.tryPrepare(TestClaim.of("lone", "card-0"))).contains(call);
            node.recover();
            node.assertNothingIsLeft();
        }
    }

    /** A start may be refused or may succeed. In both cases the prepared claim must survive. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "dcmi_init",
                "dcmi_get_card_list",
                "dcmi_get_device_id_in_card",
                "dcmi_get_device_logic_id",
                "dcmi_get_device_phyid_from_logicid",
                "dcmi_get_driver_version",
                "dcmi_get_device_chip_info_v2",
                "dcmi_get_device_die_v2",
                "dcmi_get_device_pcie_info_v2",
                "dcmi_get_device_hbm_info",
                "dcmi_get_device_ip",
                "dcmi_get_topo_info_by_device_id",
                "dcmi_get_device_info",
                "dcmi_get_vdevice_mode",
                "dcmi_get_npu_work_mode",
                "dcmi_get_device_health",
                "dcmi_get_device_errorcode_v2",
                "dcmi_subscribe_fault_event"
            })
    void eachDcmiCallOfAStartFailingInTurnLosesNoClaim(String call) throws IOException {
        SimulatedHost host;
        try (TestNode node = node()) {
            host = node.host;
        }
        host.run("fail --call %s --code -8005".formatted(call));

        try (TestNode node = new TestNode(folder, host, "")) {
            node.monitor().listen();
            node.reconcile(Instant.EPOCH);
            node.report();
        } catch (RefusedException e) {
            assertThat(e).hasMessageContaining(call);
        }

        try (TestNode node = new TestNode(folder, host, "")) {
            node.recover();
            assertOnlyTheBystanderRemains(node);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"state/ledger/draft", "cdi/npu.ascend-dra.io-vnpu.draft"})
    void aFullDiskFailsThePrepareAndLosesNothing(String nextWrite) throws IOException {
        try (TestNode node = node()) {
            Files.createSymbolicLink(folder.resolve(nextWrite), Path.of("/dev/full"));
            assertThat(node.tryPrepare(CLAIMS.get(1))).contains("No space left on device", "the kubelet will retry");
            assertOnlyTheBystanderRemains(node);

            node.prepare(CLAIMS.get(1));
            Files.createSymbolicLink(folder.resolve(nextWrite), Path.of("/dev/full"));
            assertThat(node.tryPrepare(CLAIMS.get(1))).contains("No space left on device");
            node.restart();
            Invariants.assertUsable(node, "vnpu");
        }
    }
}
