package io.ascenddra.test.operators;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.docs.Example;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@OnCluster
class DoctorIT {
    private static final Map<String, String> SCHEDULER_FINDING = Map.of(
            "1.34", "warn +scheduler +in a burst",
            "1.35", "warn +scheduler +.*distinctAttribute",
            "1.36", "ok +scheduler +it gets slower with each share",
            "1.37", "ok +scheduler +after a failed binding");

    @Test
    void theSmokeTestVerifiesEachLimitAndCleansUp(Namespace test) {
        String command =
                Example.commandsFor(DoctorIT.class, "docs/reference/cli.md").strip();

        String file = "/run/" + test.name() + ".json";

        String report = test.cluster()
                .exec("", "sh", "-c", command + " --report " + file + " -n " + test.name())
                .succeeded();

        assertThat(report)
                .containsPattern("ok +layout +dynamic")
                .containsPattern(SCHEDULER_FINDING.get(System.getProperty("kubernetes")))
                .containsPattern("ok +steering +o(n|ff)")
                .containsPattern("ok +smoke card +it ran; it sees 28Gi")
                .containsPattern("ok +smoke partition +it ran; it sees 7Gi")
                .containsPattern("ok +smoke share +it ran; it sees 2Gi")
                .containsPattern("ok +smoke share +a fixed share of 25%")
                .containsPattern("ok +smoke partition .*vir10_4c_16g_m")
                .containsPattern("ok +usable memory +a card could write 28Gi")
                .containsPattern("ok +usable memory +a share could write 19..Mi")
                .containsPattern("ok +process reserve")
                .containsPattern("ok +share flag")
                .containsPattern("ok +smoke second card")
                .containsPattern("ok +stale memory");
        assertThat(test.cluster().exec("", "cat", file).succeeded()).contains("\"ascendDriver\"", "\"overlap\"");
        eventually()
                .untilAsserted(() -> assertThat(test.kubectl("get", "pods,resourceclaimtemplates"))
                        .isEmpty());
    }

    @Test
    void theSupportBundleHasLogsAndLedgersAndNoSecret(Namespace test, @TempDir Path folder) throws IOException {
        test.start("serve", Claim.share("cores: 20, memory: 2Gi"));
        String inNode = "/run/" + test.name() + ".zip";
        Command bundle = test.cluster().exec("", "kubectl", "npu", "support-bundle", "--file", inNode);
        assertThat(bundle.err()).isEmpty();
        Path zip = Files.write(
                folder.resolve("bundle.zip"),
                Base64.getMimeDecoder()
                        .decode(test.cluster().exec("", "base64", inNode).succeeded()));

        Map<String, String> files = new HashMap<>();
        try (ZipFile archive = new ZipFile(zip.toFile())) {
            for (ZipEntry entry : Collections.list(archive.entries())) {
                files.put(
                        entry.getName().replaceFirst("^ascend-dra-support/", ""),
                        new String(archive.getInputStream(entry).readAllBytes(), UTF_8));
            }
        }
        assertThat(files)
                .anySatisfy((name, text) ->
                        assertThat(name + text).startsWith("ledgers/node-1/").contains(test.name() + "/serve"))
                .anySatisfy((name, text) ->
                        assertThat(name + text).startsWith("logs/").contains("prepared [share-"));
        String webhookPath = test.cluster()
                .kubectl(
                        "get",
                        "mutatingwebhookconfigurations",
                        "--selector=app.kubernetes.io/name=ascend-dra",
                        "--output=jsonpath={.items[0].webhooks[0].clientConfig.service.path}");
        String token = webhookPath.replaceFirst(".*/(\\d+-\\p{XDigit}{32}).*", "$1");
        assertThat(token).isNotEqualTo(webhookPath);
        assertThat(String.join("\n", files.values())).doesNotContain(token, "PRIVATE KEY");
    }
}
