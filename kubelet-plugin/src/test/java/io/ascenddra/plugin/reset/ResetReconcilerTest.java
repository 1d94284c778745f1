package io.ascenddra.plugin.reset;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.Reset.Phase;
import io.ascenddra.plugin.TestClaim;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResetReconcilerTest {
    @TempDir
    Path folder;

    private static void assertRefused(ResettableNode node, String... message) {
        node.settle();
        assertThat(node.last().phase()).isEqualTo(Phase.REFUSED);
        assertThat(node.last().message()).contains(message);
        assertThat(node.resetCounts()).containsOnly(0);
    }

    @Test
    void aResetDestroysVnpusHoldsItsGroupUntilItHasBootedAndIsNoFault() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "4x310P3-duo")) {
            node.host.run("create-vnpu --chip 2 --template vir01");
            assertThat(node.status().groups()).containsExactly(List.of(0, 1), List.of(2, 3));

            node.request(3, 2, 3);
            node.settle();

            assertThat(node.resetCounts()).containsExactly(0, 0, 1, 1);
            assertThat(node.report().isResetting(2)).isTrue();
            assertThat(node.report().isResetting(1)).isFalse();
            assertThat(node.plugin.tryPrepare(TestClaim.of("late", "card-2"))).contains("chip 2 is being reset");
            node.plugin.prepare(TestClaim.of("elsewhere", "card-0"));

            node.boot();

            assertThat(node.last().phase()).isEqualTo(Phase.SUCCEEDED);
            assertThat(node.report().chips()).extracting(Chip::fault).containsOnlyNulls();
            assertThat(node.report().vnpus()).isEmpty();
            assertThat(node.eventReasons()).containsExactly("NpuResetStarted", "NpuResetSucceeded");
            node.plugin.prepare(TestClaim.of("late", "card-2"));
        }
    }

    @Test
    void aRequestThatStaysOnTheNodeIsNotRepeatedEvenIfTheStateIsLost() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "1x910B4")) {
            node.request(0, 0);
            node.boot();
            node.settle();
            Files.delete(node.plugin.state.resolve(ResetLog.FILE));
            node.restart();
            node.settle();

            assertThat(node.resetCounts()).containsExactly(1);
        }
    }

    @Test
    void aRefusedRequestIsNotCarriedOutOnceTheChipsAreIdle() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "2x910B4")) {
            node.plugin.prepare(TestClaim.share("deleted", 1, "cores: 5, memory: 2Gi"));
            node.plugin.deleteClaim("deleted");
            node.request(0, 0, 1);
            assertRefused(node, "claim ml/deleted", "kubectl npu drain node-1 --chip 0,1");

            node.plugin.unprepare("deleted");
            assertRefused(node, "claim ml/deleted");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"card-1", "vnpu-1-vir05-1c-8g-0", "'card-1', adminAccess: true"})
    void aClaimThatIsOnlyAllocatedPreventsIt(String device) throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "2x910B4")) {
            node.plugin.with(TestClaim.of("scheduled", device));
            node.request(0, 0, 1);

            assertRefused(node, "claim ml/scheduled");
        }
    }

    @Test
    void aClaimThatIsAllocatedAfterTheFirstCheckPreventsItAndIsThenPrepared() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "2x910B4")) {
            node.request(0, 0, 1);
            assertThat(node.reconciler.reconcile()).isZero();
            assertThat(node.plugin.tryPrepare(TestClaim.of("late", "card-1"))).contains("being reset");

            assertRefused(node, "claim ml/late");
            node.plugin.prepare(TestClaim.of("late", "card-1"));
        }
    }

    @Test
    void aForeignProcessPreventsIt() throws IOException, InterruptedException {
        try (ResettableNode node = new ResettableNode(folder, "2x910B4")) {
            Process foreign = node.host.startContainer(folder.resolve("container"), 1);
            try {
                node.request(0, 0, 1);
                assertRefused(node, "host pid " + foreign.pid());
            } finally {
                foreign.destroy();
                foreign.waitFor();
            }
            node.request(0, 0, 1);
            node.boot();
            assertThat(node.last().phase()).isEqualTo(Phase.SUCCEEDED);
        }
    }

    @Test
    void aChipThatCannotListItsProcessesIsResetOnlyIfItHasFailed() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "1x910B4")) {
            node.host.run("fail --call dcmi_get_device_resource_info --code -8005 --times 99");
            node.request(0, 0);
            assertRefused(node, "chip 0 failed to list");

            node.host.run("health --chip 0 --level 3");
            node.request(0, 0);
            node.boot();
            assertThat(node.last().phase()).isEqualTo(Phase.SUCCEEDED);
        }
    }

    @Test
    void anotherDevicePluginPreventsIt() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "1x910B4")) {
            node.plugin.conflict = Optional.of("another plugin is here");
            node.request(0, 0);

            assertRefused(node, "another plugin is here");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"0; chips [0, 1]", "7; no such chip"})
    void aRequestMustNameEveryChipThatGoesDown(int chip, String message) throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "2x910B4")) {
            node.request(chip, chip);

            assertRefused(node, message);
        }
    }

    @Test
    void aChipThatDoesNotSayItsGroupCountsAsTakingDownTheWholeNode() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "4xA3")) {
            node.restart();
            node.host.run("fail --call dcmi_get_netdev_brother_device --code -8005 --skip 1 --times 2");
            node.settle();
            assertThat(node.status().groupOf(1)).contains(List.of(0, 1));
            assertThat(node.status().groupOf(2)).contains(List.of(0, 1, 2, 3));

            node.now = node.now.plusSeconds(61);
            node.settle();
            assertThat(node.status().groupOf(2)).contains(List.of(2, 3));
        }
    }

    @Test
    void aVnpuThatCannotBeDestroyedPreventsIt() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "1x910B4")) {
            node.host.run("create-vnpu --chip 0 --template vir05_1c_8g");
            node.host.run("fail --call dcmi_set_destroy_vdevice --code -8001");
            node.request(0, 0);

            assertRefused(node, "cannot destroy vNPU 100");
        }
    }

    @Test
    void anIntentThatCannotBeRecordedIsRefused() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "1x910B4")) {
            Files.createSymbolicLink(node.plugin.state.resolve("resets.draft"), Path.of("/dev/full"));
            node.request(0, 0);

            assertRefused(node, "No space left on device");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            fail --call dcmi_set_device_reset --code -8002                ; FAILED  ; not permitted
            fail --call dcmi_set_device_reset --code -8006 --after-effect ; BOOTING ; timed out
            health --chip 0 --level 3 --persistent                        ; BOOTING ; still has a fault
            """)
    void aResetThatDoesNotWorkSaysWhy(String command, Phase beforeBoot, String message) throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "1x910B4")) {
            node.host.run(command);
            node.request(0, 0);
            node.settle();
            assertThat(node.last().phase()).isEqualTo(beforeBoot);

            node.boot();

            assertThat(node.last().phase()).isEqualTo(Phase.FAILED);
            assertThat(node.last().message()).contains(message);
            assertThat(node.eventReasons()).endsWith("NpuResetFailed");
        }
    }

    @Test
    void aHarmlessMajorAlarmThatRemainsDoesNotFailIt() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "1x910B4")) {
            node.host.run("health --chip 0 --level 2 --code 0x80E21007 --persistent");
            node.request(0, 0);
            node.boot();

            assertThat(node.last().phase()).isEqualTo(Phase.SUCCEEDED);
        }
    }

    @Test
    void aChipThatDoesNotBootBecomesUnhealthy() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "1x910B4")) {
            node.request(0, 0);
            node.settle();
            node.now = node.now.plusSeconds(299);
            node.settle();
            assertThat(node.report().chips().get(0).fault()).isNull();

            node.now = node.now.plusSeconds(2);
            node.settle();

            assertThat(node.last().message()).contains("chips [0] have not booted");
            assertThat(node.report().chips().get(0).fault()).contains("-8012");
        }
    }
}
