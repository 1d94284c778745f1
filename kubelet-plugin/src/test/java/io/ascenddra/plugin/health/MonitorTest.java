package io.ascenddra.plugin.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.ascenddra.api.node.Chip;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.AdditionalAnswers;
import org.mockito.Mockito;

class MonitorTest {
    @TempDir
    Path folder;

    @Test
    void faultEventsArriveWhileAnHdkCallHangs() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.monitor().listen();
            node.host.run("delay --call dcmi_get_driver_version --ms 600000");
            Thread hung = new Thread(node.hardware.hdk()::driverVersion);
            hung.setDaemon(true);
            hung.start();
            await().forever().until(() -> Hdk.timeInCall().toMillis() > 100);

            node.host.run("health --chip 0 --level 2 --code 0x80E21007 --one-off");
            node.host.run("health --chip 1 --level 2 --one-off");
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(node.monitor().chips())
                            .extracting(Chip::fault)
                            .containsExactly(null, "fault 8C204E00: restart its workloads"));
        }
    }

    @Test
    void pollingFindsAFaultWithoutAnEventAndThenOnlyNewClaimsAreRefused() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            TestClaim running = TestClaim.share("running", 0, "memory: 1Gi");
            node.prepare(running);
            node.host.run("health --chip 0 --level 3 --no-event");
            node.monitor().poll();

            assertThat(node.tryPrepare(TestClaim.share("new", 0, "memory: 1Gi")))
                    .contains("chip 0 is unhealthy", "80E3A201");
            node.prepare(running);
        }
    }

    @Test
    void oneFailedCallWithholdsNothingButTwoDo() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.host.run("fail --call dcmi_get_device_health --code -8011");
            assertThat(node.report().summary().healthy()).isOne();
            node.host.run("fail --call dcmi_get_device_errorcode_v2 --code -8005 --times 2");
            assertThat(node.report().chips().get(0).fault()).contains("dcmi_get_device_errorcode_v2");
        }
    }

    @Test
    void aHarmlessAlarmThatClearsDuringAPollLeavesTheChipHealthy() throws IOException {
        SimulatedHost host = SimulatedHost.install(folder.resolve("host"), "1x910B4");
        UnaryOperator<Hdk> clearing = hdk -> {
            Hdk wrapped = Mockito.mock(Hdk.class, AdditionalAnswers.delegatesTo(hdk));
            Mockito.doAnswer(call -> {
                        host.run("health --chip 0 --level 0");
                        return hdk.faultCodes(0);
                    })
                    .when(wrapped)
                    .faultCodes(0);
            return wrapped;
        };
        try (TestNode node = new TestNode(folder, host, "", clearing)) {
            host.run("health --chip 0 --level 2 --code 0x80E21007");

            assertThat(node.report().chips().get(0).fault()).isNull();
        }
    }

    @Test
    void anUnexpectedFailureWithholdsItsChipAndTheOthersAreStillPolled() throws IOException {
        SimulatedHost host = SimulatedHost.install(folder.resolve("host"), "3x910B4");
        UnaryOperator<Hdk> failing = hdk -> {
            Hdk wrapped = Mockito.mock(Hdk.class, AdditionalAnswers.delegatesTo(hdk));
            Mockito.doThrow(new IllegalStateException("a bug")).when(wrapped).health(0);
            return wrapped;
        };
        try (TestNode node = new TestNode(folder, host, "", failing)) {
            host.run("health --chip 2 --level 2 --no-event");

            assertThat(node.report().chips())
                    .extracting(Chip::fault)
                    .containsExactly(
                            "the plugin cannot poll the chip; see its log",
                            null,
                            "fault 8C204E00: restart its workloads");
            assertThat(node.progress).hasValue(3);
        }
    }

    @Test
    void aCriticalChipThatCannotListItsCodesIsBroken() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.host.run("health --chip 0 --level 3 --no-event");
            node.host.run("fail --call dcmi_get_device_errorcode_v2 --code -8005 --times 2");

            assertThat(node.report().chips().get(0).brokenSince()).isNotNull();
        }
    }

    @Test
    void aHangIsReportedAtTheLimitAndEndsInARestartAtTwiceThat() {
        AtomicBoolean restarted = new AtomicBoolean();
        Watchdog watchdog = new Watchdog(() -> Duration.ofSeconds(20), () -> {}, () -> restarted.set(true));
        List<Boolean> stopReasons = IntStream.of(19, 20, 0, 39)
                .mapToObj(seconds -> {
                    watchdog.check(Duration.ofSeconds(seconds));
                    return watchdog.stopReason().isPresent();
                })
                .toList();
        assertThat(stopReasons).containsExactly(false, true, false, true);
        assertThat(restarted).isFalse();
        watchdog.check(Duration.ofSeconds(40));
        assertThat(restarted).isTrue();
    }
}
