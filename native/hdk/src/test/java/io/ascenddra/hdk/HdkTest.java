package io.ascenddra.hdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HdkTest {
    @TempDir
    Path root;

    @Test
    void describesAChipWithHbm() {
        Hdk hdk = SimulatedHost.install(root, "2x910B4").open();
        Hdk.Description chip = hdk.describe(1);
        assertThat(hdk.chips()).containsExactly(0, 1);
        assertThat(hdk.driverVersion()).isEqualTo("25.5.0");
        assertThat(chip).extracting("card", "name", "aiCores", "memoryMib").containsExactly(16, "910B4", 20, 32768L);
        assertThat(chip.uuid())
                .matches("[0-9A-F]{8}(-[0-9A-F]{8}){4}")
                .isNotEqualTo(hdk.describe(0).uuid());
        assertThat(root.resolve("sys/bus/pci/devices").resolve(chip.pciBusId())).exists();
    }

    @Test
    void readsTheAddressOfAChipThatHasAPort() {
        assertThat(SimulatedHost.install(root, "2x910B4").open().networkAddress(1))
                .contains("192.0.2.101");
    }

    @Test
    void aChipWithoutAPortHasNoAddress() {
        assertThat(SimulatedHost.install(root, "1x310P3").open().networkAddress(0))
                .isEmpty();
    }

    @Test
    void describesAChipWithDdr() {
        assertThat(SimulatedHost.install(root, "1x310P3").open().describe(0).memoryMib())
                .isEqualTo(21527);
    }

    @Test
    void createsAVnpuWithTheChosenIdAndGroup() {
        Hdk hdk = SimulatedHost.install(root, "2x310P3").open();
        hdk.createVnpu(1, 118, "vir04_3c_ndvpp", Optional.of(2));
        assertThat(hdk.vnpus(1)).containsExactly(new Hdk.VirtualNpu(118, "vir04_3c_ndvpp", Optional.of(2)));
        hdk.destroyVnpu(1, 118);
        assertThat(hdk.vnpus(1)).isEmpty();
    }

    @Test
    void neverPassesTheIdThatDestroysEveryVnpu() {
        Hdk hdk = SimulatedHost.install(root, "1x910B4").open();
        hdk.createVnpu(0, 100, "vir05_1c_8g", Optional.empty());
        assertThatThrownBy(() -> hdk.destroyVnpu(0, 65535)).isInstanceOf(IllegalArgumentException.class);
        assertThat(hdk.vnpus(0)).hasSize(1);
    }

    @Test
    void aFailureNamesTheCallAndItsMeaning() {
        SimulatedHost host = SimulatedHost.install(root, "1x910B4");
        Hdk hdk = host.open();
        host.run("fail --call dcmi_get_device_health --code -8006");
        assertThatThrownBy(() -> hdk.health(0)).hasMessage("dcmi_get_device_health failed with -8006 (timed out)");
    }

    @Test
    void aLibraryThatCannotBeLoadedIsNamed() {
        assertThatThrownBy(() -> new SimulatedHost(root).open())
                .isInstanceOf(HdkException.class)
                .hasMessageContaining("libdcmi.so");
    }

    @Test
    void callsFromManyThreadsNeverOverlap() {
        SimulatedHost host = SimulatedHost.install(root, "1x910B4");
        Hdk hdk = host.open();
        host.run("delay --call dcmi_get_device_health --ms 20");
        List<CompletableFuture<Hdk.Health>> calls = IntStream.range(0, 8)
                .mapToObj(i -> CompletableFuture.supplyAsync(() -> hdk.health(0), work -> new Thread(work).start()))
                .toList();
        assertThat(calls).extracting(CompletableFuture::join).containsOnly(Hdk.Health.NORMAL);
    }
}
