package io.ascenddra.test.chart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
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
import io.fabric8.kubernetes.api.model.batch.v1.Job;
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

    @Test
    void changedPricesAndHealthSettingsRestartNeitherProgram() {
        Release before = render("{}");
        Release after = render(
                "settings: {health: {evict: true}, prices: [{deviceClass: a, from: 2026-01-01, perChipHour: 1}]}");

        assertThat(after.settings().prices()).hasSize(1);
        assertThat(after.plugin()).isEqualTo(before.plugin());
        assertThat(after.controller()).isEqualTo(before.controller());
    }

    @Test
    void everyPodGetsItsComponentsAdditionsAndThePinnedImage() {
        String digest = "sha256:" + "a".repeat(64);
        Release release = render("""
                image: {digest: "%s"}
                controller: &additions
                  podLabels: {team: "7"}
                  podAnnotations: {note: "a: {b}\\n#c"}
                  extraEnv: [{name: TZ, value: UTC}]
                  extraVolumes: [{name: extra, emptyDir: {}}]
                  extraVolumeMounts: [{name: extra, mountPath: /extra}]
                  affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 9, preference: {}}]}}
                kubeletPlugin: *additions
                """.formatted(digest));

        assertThat(release.pods()).hasSize(4).allSatisfy(pod -> {
            assertThat(pod.getMetadata().getLabels()).containsEntry("team", "7");
            assertThat(pod.getMetadata().getAnnotations()).containsEntry("note", "a: {b}\n#c");
            assertThat(pod.getSpec().getContainers().get(0).getImage()).isEqualTo("ascend-dra/driver:dev@" + digest);
            assertThat(pod.getSpec().getContainers().get(0).getEnv())
                    .extracting("name")
                    .contains("TZ");
            assertThat(pod.getSpec().getVolumes())
                    .extracting("name")
                    .contains(mountAt(pod.getSpec(), "/extra").getName());
            assertThat(pod.getSpec()
                            .getAffinity()
                            .getNodeAffinity()
                            .getPreferredDuringSchedulingIgnoredDuringExecution())
                    .hasSize(1);
        });
    }

    @Test
    void eachTermOfThePluginsAffinityStillHonoursTheLabelThatStopsIt() {
        Release release = render("""
                kubeletPlugin: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
                  {matchExpressions: [{key: a, operator: Exists}]}, {matchExpressions: [{key: b, operator: Exists}]}]}}}}
                """);

        assertThat(release.plugin()
                        .getSpec()
                        .getAffinity()
                        .getNodeAffinity()
                        .getRequiredDuringSchedulingIgnoredDuringExecution()
                        .getNodeSelectorTerms())
                .map(term -> term.getMatchExpressions().stream()
                        .map(one -> one.getKey() + " " + one.getOperator())
                        .collect(joining(", ")))
                .containsExactly(
                        "a Exists, npu.ascend-dra.io/stop-plugin DoesNotExist",
                        "a Exists, npu.ascend-dra.io/stop-plugin In",
                        "b Exists, npu.ascend-dra.io/stop-plugin DoesNotExist",
                        "b Exists, npu.ascend-dra.io/stop-plugin In");
    }

    @Test
    void theControllersSpreadAndSecurityContextsCanBeChanged() {
        PodSpec controller = render("""
                controller:
                  topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]
                  podSecurityContext: {runAsUser: null, runAsGroup: null}
                  securityContext: {readOnlyRootFilesystem: false}
                """).controller().getSpec();

        assertThat(controller.getTopologySpreadConstraints())
                .singleElement()
                .extracting("topologyKey", "labelSelector.matchLabels")
                .containsExactly("zone", Map.of("app.kubernetes.io/component", "dra-controller"));
        assertThat(controller.getSecurityContext())
                .extracting("runAsUser", "runAsNonRoot")
                .containsExactly(null, true);
        assertThat(controller.getContainers().get(0).getSecurityContext())
                .extracting("readOnlyRootFilesystem", "allowPrivilegeEscalation")
                .containsExactly(false, false);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            controller: {podLabels: {app.kubernetes.io/name: x}}      | podLabels cannot have app.kubernetes.io/name
            webhookCertificate: {secretName: ascend-dra-tls}          | which the controller writes
            webhookCertificate: {certManager: {issuerRef: {name: a}}} | has no effect
            """)
    void aValueThatWouldNotBeHonouredIsRefused(String values, String cause) {
        assertThat(helmTemplate(values).failed()).contains(cause);
    }

    @Test
    void certManagerFillsTheSecretThatTheControllerServes() {
        String selfSigned = helmTemplate("webhookCertificate: {certManager: {enabled: true}}")
                .succeeded();
        String issued = helmTemplate("webhookCertificate: {certManager: {enabled: true, issuerRef: {name: corporate}}}")
                .succeeded();

        assertThat(selfSigned)
                .contains(
                        "\nkind: Issuer",
                        "secretName: \"ascend-dra-webhook-tls\"",
                        "--certificate-secret=ascend-dra-webhook-tls");
        assertThat(issued).contains("\nkind: Certificate", "corporate").doesNotContain("\nkind: Issuer");
        assertThat(helmTemplate("{}").succeeded()).doesNotContain("cert-manager.io", "--certificate-secret");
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

        List<PodTemplateSpec> pods() {
            return Stream.concat(
                            Stream.of(plugin(), controller()),
                            objects.stream()
                                    .filter(Job.class::isInstance)
                                    .map(job -> ((Job) job).getSpec().getTemplate()))
                    .toList();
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
