package io.ascenddra.test.chart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.Settings.ExtraMount;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests the output of {@code helm template} for an administrator's values. It needs helm on PATH, but no cluster. */
class ChartIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            settings: {steerng: false}                   | settings.steerng                | settings.steering
            steering: false                              | steering                        | settings.steering
            Steerin: false                               | Steerin                         | settings.steering
            settings: {maxProcesses: 4}                  | settings.maxProcesses           | settings.shares.maxProcesses
            settings: {simulator: {enabled: true}}       | settings.simulator              | simulator
            settings: {extraMounts: [{}, {hostpath: /}]} | settings.extraMounts[1].hostpath | settings.extraMounts[1].hostPath
            settings: {models: {A3: {share: true}}}      | settings.models.A3.share        | settings.models.A3.shares
            controller: {resources: {limit: {cpu: 1}}}   | controller.resources.limit      | controller.resources.limits
            controller: {nodeSelecter: {}}               | controller.nodeSelecter         | controller.nodeSelector
            tolerations: [] | tolerations | controller.tolerations or kubeletPlugin.tolerations
            """)
    void anUnknownKeyIsRefusedWithItsPathAndTheNearestValidOne(String values, String path, String nearest) {
        assertThat(helmTemplate(values).failed())
                .contains(": %s is not a value of this chart; did you mean %s?".formatted(path, nearest));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            settings: {steering: maybe}             | /settings/steering
            settings: {stateDir: state}             | /settings/stateDir
            settings: {shares: {maxProcesses: 64}}  | /settings/shares/maxProcesses
            settings: {fixedChips: [{shares: 21}]}  | /settings/fixedChips/0/shares
            simulator: {chips: 910B4}               | /simulator/chips
            """)
    void aValueOfTheWrongTypeOrRangeIsRefusedWithItsPath(String values, String path) {
        assertThat(helmTemplate(values).failed()).contains("at '" + path + "'");
    }

    @Test
    void aHostRootThatTheSimulatorWouldOverrideIsRefused() {
        assertThat(helmTemplate("{simulator: {enabled: true}, settings: {hostRoot: /mnt}}")
                        .failed())
                .contains("settings.hostRoot cannot be set");
    }

    @Test
    void namesThatTheUserChoosesAreNotMistakenForKeys() {
        Release release = render("""
                global: {anything: 1}
                kubeletPlugin: {nodeSelector: {accelerator: huawei-Ascend910}}
                settings: {models: {A3: {shares: true}}}
                """);

        assertThat(release.plugin().getSpec().getNodeSelector()).containsEntry("accelerator", "huawei-Ascend910");
        assertThat(release.settings().models().get("A3").shares()).isTrue();
    }

    @Test
    void byDefaultThePluginReadsTheRealHost() {
        Release release = render("{}");
        PodSpec plugin = release.plugin().getSpec();

        assertThat(plugin.getInitContainers()).isEmpty();
        assertThat(hostPathAt(plugin, "/host")).isEqualTo("/");
        assertThat(mountAt(plugin, "/host").getReadOnly()).isTrue();
        assertThat(hostPathAt(plugin, "/run/vnpu_cfg_lock")).isEqualTo("/run/vnpu_cfg_lock");
        assertThat(release.settings().extraMounts()).isEmpty();
    }

    @Test
    void theSimulatorSwitchMovesThePluginOntoASimulatedHost() {
        String root = "/var/lib/ascend-dra-simulator";

        Release release = render("""
                simulator: {enabled: true, chips: 2x310P3, driverVersion: 24.1.rc2}
                settings: {extraMounts: [{hostPath: /a, containerPath: /b}]}
                """);

        PodSpec plugin = release.plugin().getSpec();
        assertThat(String.join(" ", plugin.getInitContainers().get(0).getCommand()))
                .isEqualTo("ascend-sim install --root /host --chips 2x310P3 --driver-version 24.1.rc2");
        assertThat(hostPathAt(plugin, "/host")).isEqualTo(root);
        assertThat(mountAt(plugin, "/host").getReadOnly()).isFalse();
        assertThat(release.settings().hostRoot()).isEqualTo(root);
        assertThat(release.settings().extraMounts())
                .containsExactly(
                        new ExtraMount("/a", "/b", false),
                        new ExtraMount(root + "/var/lib/ascend-sim", "/var/lib/ascend-sim", true));
    }

    @Test
    void foldersAreMountedWhereTheSettingsPutThemWhateverTheirNames() {
        Release release = render("settings: {kubeletDir: /data/k8s/, stateDir: '/srv/a: {b}, #c'}");

        assertThat(List.of("/data/k8s/plugins_registry", "/data/k8s/plugins/npu.ascend-dra.io", "/srv/a: {b}, #c"))
                .allSatisfy(path ->
                        assertThat(hostPathAt(release.plugin().getSpec(), path)).isEqualTo(path));
        assertThat(release.settings().stateDir()).isEqualTo("/srv/a: {b}, #c");
    }

    @Test
    void theScoringPortIsClosedUntilItHasAToken() {
        Release closed = render("{}");
        Release open = render("scoring: {token: %s}".formatted("a".repeat(32)));

        assertThat(closed.admittedPorts()).containsExactly(8443, 9443);
        assertThat(closed.controller().toString()).doesNotContain("SCORING_TOKEN");
        assertThat(open.admittedPorts()).contains(8081);
        assertThat(open.controller().toString()).contains("SCORING_TOKEN").doesNotContain("a".repeat(32));
        assertThat(open.controller())
                .isNotEqualTo(
                        render("scoring: {token: %s}".formatted("b".repeat(32))).controller());
        assertThat(helmTemplate("scoring: {token: short}").failed()).contains("/scoring/token");
    }

    @Test
    void theSameValuesGiveTheSameManifests() {
        String values = "networkPolicy: {from: [{ipBlock: {cidr: 10.0.0.0/8}}]}";

        assertThat(helmTemplate(values).succeeded())
                .contains("10.0.0.0/8")
                .isEqualTo(helmTemplate(values).succeeded());
    }

    @Test
    void changedSettingsRestartBothPrograms() {
        Release before = render("{}");
        Release after = render("settings: {steering: false}");

        assertThat(after.plugin()).isNotEqualTo(before.plugin());
        assertThat(after.controller()).isNotEqualTo(before.controller());
    }

    @ParameterizedTest
    @MethodSource("exampleValues")
    void theProgramsAcceptTheSettingsOfEachExample(Path values) throws IOException {
        assertThat(render(Files.readString(values)).settings())
                .isNotEqualTo(render("{}").settings());
    }

    static List<Path> exampleValues() throws IOException {
        try (Stream<Path> files = Files.list(Cluster.CHECKOUT.resolve("deploy/examples/values"))) {
            return files.toList();
        }
    }

    private static VolumeMount mountAt(PodSpec pod, String path) {
        return pod.getContainers().get(0).getVolumeMounts().stream()
                .filter(mount -> mount.getMountPath().equals(path))
                .findFirst()
                .orElseThrow(() -> new AssertionError("nothing is mounted at " + path));
    }

    private static String hostPathAt(PodSpec pod, String path) {
        String name = mountAt(pod, path).getName();
        return pod.getVolumes().stream()
                .filter(volume -> volume.getName().equals(name))
                .map(volume -> volume.getHostPath().getPath())
                .findFirst()
                .orElseThrow();
    }

    private static Release render(String values) {
        return new Release(
                new KubernetesSerialization().unmarshal(helmTemplate(values).succeeded()));
    }

    private static Command helmTemplate(String values) {
        return Command.run(List.of("helm", "template", "deploy/chart", "--values=-"), values, Map.of());
    }

    private record Release(List<HasMetadata> objects) {
        PodTemplateSpec plugin() {
            return find(DaemonSet.class, "ascend-dra-kubelet-plugin").getSpec().getTemplate();
        }

        PodTemplateSpec controller() {
            return find(Deployment.class, "ascend-dra-controller").getSpec().getTemplate();
        }

        List<Integer> admittedPorts() {
            return find(NetworkPolicy.class, "ascend-dra").getSpec().getIngress().stream()
                    .flatMap(rule -> rule.getPorts().stream())
                    .map(port -> port.getPort().getIntVal())
                    .toList();
        }

        Settings settings() {
            String file = find(ConfigMap.class, "ascend-dra-settings").getData().get("settings.yaml");
            return SettingsFile.parse(file.getBytes(UTF_8));
        }

        private <T extends HasMetadata> T find(Class<T> kind, String name) {
            return objects.stream()
                    .filter(kind::isInstance)
                    .map(kind::cast)
                    .filter(object -> object.getMetadata().getName().equals(name))
                    .findFirst()
                    .orElseThrow();
        }
    }
}
