package io.ascenddra.plugin.prepare;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.node.Chip;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HardwareRefusalsTest {
    private static final TestClaim VNPU = TestClaim.of("vnpu", "vnpu-1-vir05-1c-8g-0");
    private static final TestClaim SHARE = TestClaim.share("share", 1, "memory: 1Gi");

    private TestNode node;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        node = new TestNode(folder, "2x910B4");
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    private Chip after(Duration time) {
        node.now = node.now.plus(time);
        return node.report().chips().get(1);
    }

    private void refuseVnpu(int code) {
        node.host.run("fail --call dcmi_create_vdevice --code " + code);
        assertThat(node.tryPrepare(VNPU)).contains("failed with " + code);
    }

    @ParameterizedTest
    @ValueSource(ints = {-8255, -8002})
    void aDefiniteRefusalAtOnceWithholdsOnlyThatKindOnThatChip(int code) {
        refuseVnpu(code);

        assertThat(after(Duration.ZERO).cannotSplit()).contains("dcmi_create_vdevice failed with " + code);
        assertThat(after(Duration.ZERO)).extracting("cannotShare", "fault").containsOnlyNulls();
        assertThat(node.report().chips().get(0).cannotSplit()).isNull();
        assertThat(node.report().message()).startsWith("the vNPUs of chip 1 are withheld: dcmi_create_vdevice");
    }

    @Test
    void anyOtherFailureCountsOnlyOnceItHasLasted() {
        refuseVnpu(-8005);
        after(Duration.ofSeconds(29));
        refuseVnpu(-8005);
        assertThat(after(Duration.ofSeconds(1)).cannotSplit()).isNull();

        refuseVnpu(-8005);
        assertThat(after(Duration.ZERO).cannotSplit()).contains("-8005");
    }

    @Test
    void failuresFarApartOrAroundASuccessDoNotAddUp() {
        refuseVnpu(-8005);
        after(Duration.ofMinutes(11));
        refuseVnpu(-8005);
        assertThat(after(Duration.ofMinutes(1)).cannotSplit()).isNull();

        node.prepare(VNPU);
        node.unprepare("vnpu");
        refuseVnpu(-8005);
        assertThat(after(Duration.ZERO).cannotSplit()).isNull();
    }

    @Test
    void theDevicesReturnAfterAPauseThatDoublesOrWithTheFirstSuccess() {
        refuseVnpu(-8255);
        refuseVnpu(-8255);
        assertThat(after(Duration.ofMinutes(9)).cannotSplit()).isNotNull();
        assertThat(after(Duration.ofMinutes(1)).cannotSplit()).isNull();
        assertThat(node.report().message()).isNull();

        refuseVnpu(-8005);
        assertThat(after(Duration.ofMinutes(19)).cannotSplit()).isNotNull();
        assertThat(after(Duration.ofMinutes(1)).cannotSplit()).isNull();

        refuseVnpu(-8255);
        node.prepare(VNPU);
        assertThat(after(Duration.ZERO).cannotSplit()).isNull();
    }

    @Test
    void aContainerThatKeepsHoldingTheChipWithholdsItsShares(@TempDir Path container) throws Exception {
        Process holder = node.host.startContainer(container, 1);
        try {
            assertThat(node.tryPrepare(SHARE)).isNotEmpty();
            after(Duration.ofMinutes(1));
            assertThat(node.tryPrepare(SHARE)).isNotEmpty();
        } finally {
            holder.destroyForcibly().waitFor();
        }

        assertThat(after(Duration.ZERO).cannotShare()).contains("host pid " + holder.pid());
    }

    @Test
    void aChipThatCannotBeACardIsWithheldWithoutBreakingItsPods() throws IOException {
        Files.delete(node.host.root().resolve("dev/davinci1"));

        assertThat(node.tryPrepare(TestClaim.of("card", "card-1"))).isNotEmpty();
        after(Duration.ofMinutes(1));
        assertThat(node.tryPrepare(TestClaim.of("card", "card-1"))).isNotEmpty();

        assertThat(after(Duration.ZERO).fault()).contains("the host has no /dev/davinci1");
        assertThat(after(Duration.ZERO).brokenSince()).isNull();
    }

    @Test
    void aRefusedSharedCardLeavesTheCardAllocatable() {
        node.host.run("fail --call dcmi_set_device_share_enable --code -8002");

        assertThat(node.tryPrepare(TestClaim.of("card", "card-1").configured("kind: CardConfig, shared: true")))
                .contains("-8002");

        assertThat(after(Duration.ZERO).fault()).isNull();
    }

    @Test
    void aChipThatIsSlowAfterABootKeepsItsDevices() throws IOException {
        node.prepare(VNPU);
        node.reboot(false);
        node.host.run("fail --call dcmi_create_vdevice --code -8012 --times 2");
        node.recover();
        after(Duration.ofMinutes(1));
        node.reconcile(node.now);
        assertThat(node.hardware.hdk().vnpus(1)).isEmpty();

        node.reconcile(node.now);
        assertThat(node.hardware.hdk().vnpus(1)).hasSize(1);
        assertThat(after(Duration.ZERO).cannotSplit()).isNull();
    }
}
