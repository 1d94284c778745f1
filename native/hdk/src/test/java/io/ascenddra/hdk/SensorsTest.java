package io.ascenddra.hdk;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SensorsTest {
    @TempDir
    Path root;

    @Test
    void anIdleChipGivesEveryReadingInItsUnit() {
        Sensors sensors = SimulatedHost.install(root, "1x910B4").open().sensors();

        Sensors.Readings idle = sensors.read(0);

        assertThat(idle).extracting("busyPercent", "celsius", "watts").containsExactly(0, 40, 90.0);
        assertThat(idle.memory().totalBytes()).isEqualTo(32L << 30);
        assertThat(idle.memory().usedBytes()).isBetween(2L << 30, 4L << 30);
    }

    @Test
    void aFailedReadingDoesNotAffectTheOthers() {
        SimulatedHost host = SimulatedHost.install(root, "1x910B4");
        Sensors sensors = host.open().sensors();
        host.run("fail --call dcmi_get_device_temperature --code -8006");

        assertThat(sensors.read(0)).extracting("celsius", "watts").containsExactly(null, 90.0);
    }

    @Test
    void a310pReportsDdrCardPowerAndVnpuLoad() {
        Hdk hdk = SimulatedHost.install(root, "1x310P3").open();
        hdk.createVnpu(0, 100, "vir02", Optional.empty());

        assertThat(hdk.sensors().read(0))
                .extracting("memory.totalBytes", "watts")
                .containsExactly(21527L << 20, 15.0);
        assertThat(hdk.sensors().readVnpu(0, 100)).contains(new Sensors.VnpuLoad(0, 0));
    }

    @Test
    void a910bReportsNoVnpuLoad() {
        Hdk hdk = SimulatedHost.install(root, "1x910B4").open();
        hdk.createVnpu(0, 100, "vir05_1c_8g", Optional.empty());

        assertThat(hdk.sensors().readVnpu(0, 100)).isEmpty();
    }
}
