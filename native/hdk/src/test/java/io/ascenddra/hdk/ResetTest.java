package io.ascenddra.hdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResetTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "10x910B2; 9; [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]",
                "4x910B4-card; 2; [2]",
                "16xA3; 11; [2, 3, 10, 11]",
                "4xA3; 1; [0, 1]",
                "8x910A; 5; [4, 5, 6, 7]",
                "4x310P3-duo; 3; [2, 3]",
                "4x310P3; 3; [3]",
                "8x950 --logic-shift 3; 6; [6]"
            })
    void theGroupIsExactlyTheChipsThatGoDown(String chips, int chip, String group) {
        SimulatedHost host = SimulatedHost.install(root, chips);
        host.run("mode --boot-ms 3600000");
        Hdk hdk = host.open();
        assertThat(hdk.resetGroup(chip)).hasToString(group);

        hdk.reset(chip);

        assertThat(hdk.chips().stream().filter(each -> !hdk.hasBooted(each)).toList())
                .hasToString(group);
        assertThatThrownBy(() -> hdk.reset(chip)).hasMessageContaining("busy");
        host.run("mode --boot-ms 0");
        assertThat(hdk.chips()).allMatch(hdk::hasBooted);
    }

    @Test
    void aSlowResetDoesNotCountAsAHungCall() throws InterruptedException {
        SimulatedHost host = SimulatedHost.install(root, "1x910B4");
        host.run("delay --call dcmi_set_device_reset --ms 1500 --after-effect");
        Hdk hdk = host.open();
        Thread reset = new Thread(() -> hdk.reset(0));
        reset.start();
        Duration longest = Duration.ZERO;

        while (reset.isAlive()) {
            longest = Collections.max(List.of(longest, Hdk.timeInCall()));
            reset.join(10);
        }

        assertThat(host.run("status")).containsPattern("\"resets\": ?1");
        assertThat(longest).isZero();
    }

    @Test
    void aResetClearsFaultsThatAreNotPersistentAndKeepsLifetimeCounts() {
        SimulatedHost host = SimulatedHost.install(root, "2x910B4");
        List.of(
                        "mode --boot-ms 0",
                        "health --chip 0 --level 3",
                        "health --chip 1 --level 3 --persistent",
                        "count --chip 0 --counter ecc-single --add 5",
                        "count --chip 0 --counter ecc-double --add 2")
                .forEach(host::run);
        Hdk hdk = host.open();
        assertThat(hdk.sensors().readEcc(0)).contains(new Sensors.Ecc(5, 2, 5, 2, 2));

        hdk.reset(0);

        assertThat(hdk.chips()).map(hdk::health).containsExactly(Hdk.Health.NORMAL, Hdk.Health.CRITICAL);
        assertThat(hdk.sensors().readEcc(0)).contains(new Sensors.Ecc(0, 0, 5, 2, 2));
    }
}
