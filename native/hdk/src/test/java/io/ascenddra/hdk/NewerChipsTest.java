package io.ascenddra.hdk;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NewerChipsTest {
    @TempDir
    Path root;

    @Test
    void a950ServerIsDescribedByPhysicalId() {
        Hdk hdk = SimulatedHost.install(root, "8x950", "--logic-shift 2").open();
        assertThat(hdk.driverVersion()).isEqualTo("25.5.0");
        assertThat(hdk.chips()).map(hdk::deviceNumber).containsExactly(2, 3, 4, 5, 6, 7, 0, 1);
        assertThat(hdk.describe(7))
                .extracting("card", "name", "aiCores", "memoryMib", "pciBusId")
                .containsExactly(7, "Ascend950PR", 32, 131072L, "");
        assertThat(hdk.sensors().read(7))
                .extracting("busyPercent", "celsius", "watts")
                .containsExactly(0, 40, 90.0);
        assertThat(hdk.vnpus(7)).isEmpty();
        assertThat(hdk.superPod(7)).isEmpty();
    }

    @Test
    void atlas350CardsAreLinkedWithinTheirGroup() {
        Hdk hdk = SimulatedHost.install(root, "4x950-pair", "--logic-shift 1").open();
        assertThat(hdk.mainboardId(3)).contains(0x6B);
        assertThat(hdk.linked(2, 3)).contains(true);
        assertThat(hdk.linked(1, 2)).contains(false);
    }

    @Test
    void theFaultsAndShareFlagOfA950BelongToItsPhysicalId() throws Exception {
        SimulatedHost host = SimulatedHost.install(root, "4x950", "--logic-shift 1");
        Hdk hdk = host.open();
        CompletableFuture<Hdk.Fault> fault = new CompletableFuture<>();
        hdk.onFault(fault::complete);
        host.run("health --chip 3 --level 2 --code 0x80E01801");
        hdk.setShareFlag(3, true);

        assertThat(fault.get(1, TimeUnit.MINUTES)).isEqualTo(new Hdk.Fault(3, 0x80E01801, true));
        assertThat(hdk.faultCodes(3)).containsExactly(0x80E01801);
        assertThat(hdk.shareFlag(3)).isTrue();
        assertThat(host.run("status")).contains("\"index\":3,\"shareFlag\":true");
    }

    @Test
    void aContainerOnA950IsListedOnTheChipOfItsDeviceNode() throws Exception {
        SimulatedHost host = SimulatedHost.install(root.resolve("host"), "2x950", "--logic-shift 1");
        Hdk hdk = host.open();
        Process container = host.startContainer(root.resolve("container"), hdk.deviceNumber(0));
        try {
            assertThat(hdk.sensors().readProcesses(0).orElseThrow())
                    .extracting("hostPid")
                    .containsExactly(container.pid());
            assertThat(hdk.sensors().readProcesses(1).orElseThrow()).isEmpty();
        } finally {
            container.destroyForcibly();
        }
    }

    @Test
    void eachA3DieHasItsOwnSdid() {
        SimulatedHost host = SimulatedHost.install(root, "4xA3");
        Hdk hdk = host.open();
        assertThat(hdk.superPod(3)).isEmpty();
        host.run("super-pod --id 7 --size 384 --server-index 512");
        assertThat(hdk.superPod(3)).contains(new Hdk.SuperPod(7, 384, 512, 0x80050003L));
    }

    @Test
    void a910BIsInNoSuperPodAlthoughItsDriverAnswers() {
        assertThat(SimulatedHost.install(root, "2x910B4").open().superPod(1)).isEmpty();
    }
}
