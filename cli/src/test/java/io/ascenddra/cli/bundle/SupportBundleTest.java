package io.ascenddra.cli.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.cli.FakeCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SupportBundleTest {
    private static final String PODS = "/api/v1/namespaces/ascend-dra/pods/";
    private static final String LOG = PODS + "plugin-n1/log?container=main&timestamps=true&tailLines=10000";
    private static final String WEBHOOK_TOKEN = "17-0123456789abcdef0123456789abcdef";

    private final FakeCluster cluster = new FakeCluster("n1", "n2");
    private Path file;

    @BeforeEach
    void runPlugins(@TempDir Path folder) {
        file = folder.resolve("bundle.zip");
        for (String node : new String[] {"n1", "n2"}) {
            cluster.put(
                    "pods",
                    "plugin-" + node,
                    "{name: plugin-%s, labels: {app.kubernetes.io/component: kubelet-plugin}}".formatted(node),
                    "spec: {nodeName: %s}, status: {containerStatuses: [{name: main, lastState: {terminated: {exitCode: 1}}}]}"
                            .formatted(node));
        }
        // The fake cluster ignores namespaces, so it would list the pods that a test adds among the driver's.
        String driverPods =
                "/api/v1/namespaces/ascend-dra/pods?limit=500&labelSelector=app.kubernetes.io%2Fname%3Dascend-dra";
        cluster.page(driverPods, cluster.get(driverPods).body())
                .page(LOG, "serving 2 chips")
                .page(LOG + "&previous=true", "out of memory")
                .page(PODS + "https:plugin-n1:9443/proxy/v1/ledger", "{\"files\": {\"ledger/u.json\": \"ml/serve\"}}");
    }

    @Test
    void hasLogsLedgersAndObjectsAndListsWhatCannotBeRead() throws IOException {
        cluster.forbid("resourceslices");

        FakeCluster.Result result = cluster.npu("support-bundle", "--file=" + file);

        Map<String, String> parts = parts();
        assertThat(parts)
                .containsEntry("logs/plugin-n1/main.log", "serving 2 chips")
                .containsEntry("logs/plugin-n1/main.previous.log", "out of memory")
                .doesNotContainKey("objects/resourceslices.json");
        assertThat(parts.get("ledgers/n1/plugin-n1.json")).contains("ml/serve");
        assertThat(parts.get("objects/npunodes.json")).contains("910B4");
        assertThat(parts.get("objects/driver/configmaps.json")).contains("dynamic");
        assertThat(parts.get("doctor.txt")).contains("Kubernetes");
        assertThat(parts.get("missing.txt"))
                .contains("objects/resourceslices.json: resourceslices is forbidden", "ledgers/n2/plugin-n2.json: ")
                .hasLineCount(4);
        assertThat(result.exitCode()).isZero();
        assertThat(result.err()).contains("4 of the parts could not be read");
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void namedNodesLimitTheLogsAndLedgersAndAnExistingFileIsKept() throws IOException {
        cluster.npu("support-bundle", "n1", "n9", "--file=" + file);
        assertThat(cluster.npu("support-bundle", "--file=" + file).err()).contains("exists already");

        assertThat(parts().get("missing.txt"))
                .startsWith("ledgers/n9: no plugin pod")
                .hasLineCount(1);
    }

    @Test
    void holdsNoCredentialAndNoPodThatUsesNoNpu() throws IOException {
        cluster.put("secrets", "s", "data: {key: s3cret}")
                .put("configmaps", "other", "data: {key: s3cret}")
                .put("resourceclaims", "c", """
                        spec: {devices: {requests: [{name: npu, exactly: {deviceClassName: ascend-npu}}], config: [
                          {opaque: {driver: npu.ascend-dra.io, parameters: {policy: elastic}}},
                          {opaque: {driver: nic.example.com, parameters: {password: s3cret}}}]}}""")
                .put("pods", "web", "spec: {containers: [{name: web, image: nginx}]}, status: {}")
                .put(
                        "pods",
                        "serve",
                        "{name: serve, namespace: ml, uid: serve, annotations: {"
                                + "kubectl.kubernetes.io/last-applied-configuration: s3cret, huawei.com/policy: binpack}}",
                        """
                        spec: {resourceClaims: [{name: npu, resourceClaimName: c}],
                          volumes: [{name: data, flexVolume: {options: {key: s3cret}}}],
                          ephemeralContainers: [{name: debug, args: [s3cret]}],
                          initContainers: [{name: fetch, command: [s3cret]}],
                          containers: [{name: main, image: vllm, args: [s3cret], env: [{name: HF_TOKEN, value: s3cret}],
                            livenessProbe: {httpGet: {path: /s3cret}}}]},
                        status: {containerStatuses: [{name: main, state: {waiting: {message: s3cret}}, lastState: {terminated: {message: s3cret}}}]}""")
                .put(
                        "daemonsets",
                        "d",
                        "spec: {template: {spec: {containers: [{env: [{name: PROXY, value: s3cret}]}]}}}")
                .put("events", "a", "involvedObject: {uid: serve}, reason: Unhealthy, message: s3cret")
                .put("events", "b", "involvedObject: {uid: serve}, reason: FailedScheduling, message: no devices")
                .put("events", "c", "involvedObject: {uid: web}, reason: FailedScheduling, message: nginx")
                .put(
                        "mutatingwebhookconfigurations",
                        "w",
                        "webhooks: [{clientConfig: {service: {path: /pods/%s}}}]".formatted(WEBHOOK_TOKEN))
                .page(LOG, "via http://ann:s3cret@proxy:3128 with eyJhbGciOiJSUzI1NiJ9.s3cret.c2ln");

        cluster.npu("support-bundle", "--file=" + file);

        Map<String, String> parts = parts();
        assertThat(parts.toString()).doesNotContain("s3cret", WEBHOOK_TOKEN);
        assertThat(parts.get("objects/pods.json"))
                .contains("vllm", "HF_TOKEN", "binpack")
                .doesNotContain("nginx");
        assertThat(parts.get("objects/events.json"))
                .contains("Unhealthy", "no devices")
                .doesNotContain("nginx");
        assertThat(parts.get("objects/resourceclaims.json")).contains("elastic");
        assertThat(parts.get("objects/mutatingwebhookconfigurations.json")).contains("/pods/REDACTED");
    }

    private Map<String, String> parts() throws IOException {
        Map<String, String> parts = new TreeMap<>();
        try (ZipFile zip = new ZipFile(file.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                parts.put(
                        entry.getName().replace("ascend-dra-support/", ""),
                        new String(zip.getInputStream(entry).readAllBytes(), UTF_8));
            }
        }
        return parts;
    }
}
