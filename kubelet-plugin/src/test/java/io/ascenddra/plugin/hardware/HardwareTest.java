package io.ascenddra.plugin.hardware;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.Chip;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.host.DriverFiles;
import io.ascenddra.plugin.host.HostRoot;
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

class HardwareTest {
    @TempDir
    Path root;

    private Hardware discover() {
        return Hardware.discover(
                new HostRoot(root, "/"),
                Path.of(DriverFiles.DEFAULT_FOLDER),
                SimulatedHost.NATIVE.resolve("lib"),
                Fixtures.DEFAULTS.catalog());
    }

    /** Runs npu-burn on the simulated host itself. */
    private int burn(Bytes amount) throws IOException, InterruptedException {
        ProcessBuilder burn = new ProcessBuilder(
                SimulatedHost.NATIVE.resolve("workload/bin/npu-burn").toString(),
                "--seconds",
                "0",
                "--alloc",
                amount.toString());
        Path libraries = root.resolve("usr/local/Ascend/driver/lib64");
        burn.environment().put("LD_LIBRARY_PATH", libraries.resolve("driver") + ":" + libraries.resolve("common"));
        return burn.start().waitFor();
    }

    @ParameterizedTest
    @CsvSource({
        "1x310P3, 310P3",
        "1x310P3-48g, 310P3",
        "2x310P3-duo, 310P3",
        "1x910A, 910A",
        "1x910B1, 910B1",
        "1x910B2, 910B2",
        "1x910B3, 910B3",
        "1x910B4, 910B4",
        "1x910B4-1, 910B4-1",
        "2xA3, A3",
        "1x950-single, 950",
        "1xunknown, 999X"
    })
    void eachModelIsRecognisedAndItsMemoryCanReallyBeAllocated(String chips, String model) throws Exception {
        SimulatedHost.install(root, chips);
        Chip chip = discover().chip(0);
        assertThat(chip.model()).isEqualTo(model);
        assertThat(chip.pcieRoot()).matches("pci0000:[0-9a-f]{2}");
        assertThat(chip.numaNode()).isNotNegative();
        // aclrtMalloc pads a request, which can take one more 2Mi page.
        assertThat(burn(chip.memory().minus(Bytes.mib(4)))).isZero();
        assertThat(burn(chip.memory().plus(Bytes.mib(3072)))).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "8x910B4, 00000000",
        "8x910A, 00001111",
        "16x910B2, 0000000011111111",
        "4xA3, 0000",
        "4x310P3-duo, 0000",
        "16x950, 0000000011111111",
        "3x950-single, 012",
        "4x950-pair, 0011",
        "8x950-four, 00001111"
    })
    void connectedChipsHaveTheSameLinkGroup(String chips, String groups) {
        SimulatedHost.install(root, chips);
        assertThat(discover().chips().stream()
                        .map(chip -> "" + chip.linkGroup())
                        .collect(joining()))
                .isEqualTo(groups);
    }

    @ParameterizedTest
    @ValueSource(strings = {"dcmi_get_device_logic_id", "dcmi_get_device_pcie_info_v2"})
    void aChipThatIsStillStartingIsSkippedAndDetectedOnceItResponds(String call) {
        SimulatedHost host = SimulatedHost.install(root, "3x910B4");
        host.run("fail --call %s --code -8012".formatted(call));
        Hardware hardware = discover();
        assertThat(hardware.chips()).extracting(Chip::index).containsExactly(1, 2);
        host.run("fail --call %s --code -8012".formatted(call));
        assertThat(hardware.hasLateChip()).isFalse();
        assertThat(hardware.hasLateChip()).isTrue();
    }

    @Test
    void aChipOnWhichVnpusAreNotPermittedSaysSoAndListsNone() {
        SimulatedHost.install(root, "1x910B4").run("fail --call dcmi_get_device_info --code -8002 --times 9999");

        Hardware hardware = discover();

        assertThat(hardware.chip(0).cannotSplit()).isEqualTo("the HDK does not permit vNPUs here");
        assertThat(hardware.vnpus(hardware.chip(0))).isEmpty();
    }

    @Test
    void a910bInAnUndetectedVmHasSharesButNoVnpus() {
        SimulatedHost.install(root, "1x910B4").run("mode --vm undetected");
        Chip chip = discover().chip(0);
        assertThat(chip.cannotSplit()).contains("virtual machine");
        assertThat(chip.cannotShare()).isNull();
    }

    @Test
    void a910bInADetectedVmHasNeitherSharesNorVnpus() {
        SimulatedHost.install(root, "1x910B4").run("mode --vm detected");
        Chip chip = discover().chip(0);
        assertThat(chip.cannotSplit()).contains("virtual machine");
        assertThat(chip.cannotShare()).contains("virtual machine");
    }

    @ParameterizedTest
    @CsvSource({
        "910B4-1, 0x38, vir05_1c_16g",
        "910B4-1, 0x37, vir05_1c_8g",
        "910B4, 0x28, vir05_1c_8g",
        "910B2, 0x50, vir06_1c_16g"
    })
    void theBoardDecidesTheTemplates(String model, String board, String smallest) {
        SimulatedHost.install(root, "1x" + model, "--board-id", board);
        Hardware hardware = discover();
        Chip chip = hardware.chip(0);
        assertThat(chip).extracting("model", "cannotSplit").containsExactly(model, null);
        assertThat(chip.splitting(hardware.catalog()).templates().get(0).name()).isEqualTo(smallest);
        hardware.hdk().createVnpu(0, 100, smallest, Optional.empty());
    }

    @Test
    void anUnknownBoardHasNoVnpus() {
        SimulatedHost.install(root, "1x910B4", "--board-id", "0x77");
        assertThat(discover().chip(0).cannotSplit()).contains("board 0x77", "models.910B4.boardIds");
    }

    @Test
    void aLibraryThatFindsNoCardNamesTheProgramsThatItNeeds() {
        SimulatedHost.install(root, "1x310P3").run("mode --missing-tools 1");
        assertThatThrownBy(this::discover).isInstanceOf(RefusedException.class).hasMessageContaining("/usr/bin/find");
    }

    @Test
    void aServerThatCannotSplitItsChipsSaysWhy() {
        SimulatedHost.install(root, "1x910A").run("mode --work-mode 1");
        assertThat(discover().chip(0).cannotSplit()).contains("set AMP");
    }

    @Test
    void aNodeThatCannotBeServedSaysWhy() throws IOException {
        assertThatThrownBy(this::discover)
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("no Ascend driver");
        SimulatedHost.install(root, "1x910B4").run("fail --call dcmi_init --code -8005");
        assertThatThrownBy(this::discover)
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("dcmi_init failed with -8005");
        Files.delete(root.resolve("dev/davinci_manager"));
        assertThatThrownBy(this::discover).isInstanceOf(RefusedException.class).hasMessageContaining("no NPUs");
    }

    @Test
    void aNodeHasNothingToServeUntilAChipHasADeviceNode() throws IOException {
        SimulatedHost.install(root, "1x910B4").run("fail --call dcmi_init --code -8005 --times 9999");
        HostRoot host = new HostRoot(root, "/");
        assertThat(Hardware.whyAbsent(host, Path.of(DriverFiles.DEFAULT_FOLDER)))
                .isEmpty();

        Files.delete(root.resolve("dev/davinci0"));
        assertThat(Hardware.whyAbsent(host, Path.of(DriverFiles.DEFAULT_FOLDER)).orElseThrow())
                .contains("no NPUs");
    }

    @Test
    void eachDieOfASuperPodHasItsOwnSdid() {
        SimulatedHost.install(root, "2xA3").run("super-pod --id 7 --size 384 --server-index 3");

        assertThat(discover().chips())
                .extracting(Chip::superPod)
                .doesNotHaveDuplicates()
                .hasSize(2)
                .allSatisfy(place -> assertThat(List.of(place.id(), (long) place.serverIndex(), place.sdid() >> 22))
                        .containsExactly(7L, 3L, 3L));
    }

    @Test
    void a950IsSharedOnlyOnAnAtlas350() {
        SimulatedHost.install(root, "2x950-pair");
        assertThat(discover().chip(0).cannotShare()).isNull();

        SimulatedHost.install(root, "2x950");
        Chip inServer = discover().chip(0);
        assertThat(inServer.cannotShare()).contains("no shares on this mainboard");
        assertThat(inServer)
                .extracting("aiCores", "memory", "pciBusId", "pcieRoot", "numaNode")
                .containsExactly(32, Bytes.parse("124Gi"), "", null, -1);
    }

    @Test
    void anA3HasVnpusFromDriver26() {
        SimulatedHost.install(root, "2xA3", "--driver-version", "25.5.0");
        assertThat(discover().chip(0))
                .extracting("cannotSplit", "cannotShare")
                .containsExactly("vNPUs on model A3 need driver 26.0 or later", null);

        SimulatedHost.install(root, "2xA3", "--driver-version", "26.0.rc1");
        Hardware hardware = discover();
        assertThat(hardware.chip(0).cannotSplit()).isNull();
        hardware.hdk()
                .createVnpu(
                        0,
                        100,
                        hardware.chip(0)
                                .splitting(hardware.catalog())
                                .templates()
                                .get(0)
                                .name(),
                        Optional.empty());
    }
}
