package io.ascenddra.test.image;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.Transferable;

class DriverImageIT {
    private static final String SIMULATED_HOST = "/opt/sim/bin/ascend-sim install --root /host --chips 2x910B4";

    @ParameterizedTest
    @ValueSource(strings = {"kubelet-plugin", "dra-controller"})
    void eachProgramGivesHelpAndNoWarning(String program) throws Exception {
        try (GenericContainer<?> driver = Images.container("driver")) {
            driver.start();

            ExecResult result = driver.execInContainer(program, "--help");

            assertThat(result.getStderr()).isEmpty();
            assertThat(result.getStdout()).contains("Usage: " + program, "--settings");
            assertThat(result.getExitCode()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"kubelet-plugin, --node", "dra-controller, --namespace"})
    void aMisspeltSettingStopsEachProgramWithTheNearestKey(String program, String place) throws Exception {
        try (GenericContainer<?> driver = Images.container("driver")) {
            driver.withCopyToContainer(Transferable.of("shares: {maxProceses: 4}"), "/my settings.yaml");
            driver.start();

            ExecResult result =
                    driver.execInContainer(program, "--settings", "/my settings.yaml", place, "a", "--pod", "b");

            assertThat(result.getStderr())
                    .hasLineCount(1)
                    .contains("/my settings.yaml", "shares.maxProceses", "shares.maxProcesses");
            assertThat(result.getExitCode()).isEqualTo(2);
        }
    }

    @Test
    void theClassCacheHoldsNoMachineCodeForTheCpuThatBuiltIt() throws Exception {
        try (GenericContainer<?> driver = Images.container("driver")) {
            driver.start();

            // The JVM looks for machine code in the cache only if it may use some.
            ExecResult result = driver.execInContainer("sh", "-c", """
                    cd /opt/ascend-dra/kubelet-plugin
                    java -XX:AOTCache=cache/classes.aot -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED \
                      -XX:+UnlockDiagnosticVMOptions -XX:+AOTAdapterCaching -Xlog:aot+codecache+init -jar $PWD/kubelet-plugin.jar --help""");

            assertThat(result.getStdout()).contains("AOT Code Cache is empty");
        }
    }

    @Test
    void withBadPricesThePluginServesItsChipsAndSaysSo() {
        try (GenericContainer<?> plugin = startPlugin(
                SIMULATED_HOST + "\nsettings='prices: [{deviceClass: a, from: 2026-02-30, perChipHour: 1}]'")) {
            assertThat(plugin.getLogs()).contains("running with no prices", "prices[0].from", "serving 2 chips");
        }
    }

    @Test
    void thePluginLoadsTheHostsDriverWithoutAJvmWarning() {
        try (GenericContainer<?> plugin = startPlugin(SIMULATED_HOST)) {
            assertThat(plugin.getLogs()).contains("serving 2 chips").doesNotContain("WARNING");
        }
    }

    @Test
    void aDriverUnderAnotherPrefixIsLoadedAndLinkedWhereTheVendorLooks() throws Exception {
        try (GenericContainer<?> plugin = startPlugin(SIMULATED_HOST + """

                mv /host/usr/local/Ascend "/host/my npu"
                sed -i 's|=/usr/local/Ascend|=/my npu\\r|' /host/etc/ascend_install.info
                """)) {
            assertThat(plugin.getLogs()).contains("serving 2 chips");

            ExecResult links = plugin.execInContainer(
                    "realpath", "/etc/ascend_install.info", "/my npu/driver", "/usr/local/Ascend/driver");
            assertThat(links.getStdout().lines())
                    .containsExactly("/host/etc/ascend_install.info", "/host/my npu/driver", "/host/my npu/driver");
        }
    }

    @Test
    void onAHostWithoutTheDriverThePluginStartsAndSaysSo() {
        try (GenericContainer<?> plugin = startPlugin("mkdir /host")) {
            assertThat(plugin.getLogs().lines().findFirst().orElseThrow()).contains("no Ascend driver is installed");
        }
    }

    /** Runs the script, then the plugin until it has logged what it found. It has no kubelet and no API server. */
    private static GenericContainer<?> startPlugin(String prepareHost) {
        GenericContainer<?> plugin = Images.containerWithSimulator("driver")
                .withEnv("KUBERNETES_MASTER", "http://127.0.0.1:1")
                .withCommand("sh", "-ec", prepareHost + """

                        mkdir -p /var/lib/kubelet/plugins_registry
                        echo "${settings:-}" >/settings.yaml
                        exec kubelet-plugin --settings /settings.yaml --node node-1 --pod plugin
                        """)
                .waitingFor(Wait.forLogMessage(".*(serving|offering nothing).*", 1))
                .withStartupTimeout(Duration.ofMinutes(2));
        plugin.start();
        return plugin;
    }
}
