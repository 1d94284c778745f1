package io.ascenddra.test.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Builds a release in a clone, deletes the clone, and follows the install page with only the offline bundle. */
class ReleaseIT {
    private static final String PAGE = "docs/guides/install.md";

    @TempDir
    Path folder;

    @Test
    void theReleaseRunsCardsVnpusAndSharesOutsideTheCheckout() throws IOException {
        List<String> commands = List.of(Example.commandsFor(ReleaseIT.class, PAGE)
                .replace("/tmp/", folder + "/")
                .split("\n", 2));
        assertThat(List.of("README.md", "README.zh-CN.md"))
                .allSatisfy(readme -> assertThat(withoutComments(readme)).isSubsetOf(withoutComments(PAGE)));
        sh("""
                git init --quiet --bare origin.git
                git() { command git -c user.name=test -c user.email=test@example.com "$@"; }
                git --git-dir=origin.git --work-tree="$CHECKOUT" add --all
                git --git-dir=origin.git --work-tree="$CHECKOUT" commit --quiet --message 'The checkout as it is'
                git clone --quiet "file://$PWD/origin.git" 'a clone'
                # This changes nothing unless Debian has replaced a pinned package, for which deploy/release would stop.
                'a clone/deploy/pin'
                (cd 'a clone' && %s)
                rm -rf 'a clone' origin.git
                cd release && sha256sum --check --quiet SHA256SUMS
                """.formatted(commands.get(0)));
        theArmImageIsForArm();
        theSbomsListWhatIsShipped();
        theBundlesDocsHaveNoDeadLink();
        try {
            sh("\"$CHECKOUT/test/cluster\" up --bare");
            String output = onNode(onTheSimulator(commands.get(1)) + """
                    kubectl apply -f deploy/examples/two-cards.yaml -f deploy/examples/vnpu.yaml -f deploy/examples/shares.yaml
                    kubectl wait pods --all --for 'jsonpath={.status.phase}=Succeeded' --timeout 3m
                    kubectl logs share-elastic
                    kubectl npu top
                    command -v kubectl-npu
                    kubectl npu --version
                    kubectl -n ascend-dra get pods -o 'jsonpath={..spec..image}'
                    """);

            assertThat(output)
                    .contains("\"totalBytes\":" + (8L << 30), "USED/BOUGHT", folder.toString() + "/ascend-dra-")
                    .containsPattern("(?s)kubectl npu (\\d+\\.\\d+\\.\\d+).*ascend-dra/driver:\\1")
                    .doesNotContain(":dev");
            theChineseQuickStartsPodGetsItsShare();
        } finally {
            sh("\"$CHECKOUT/test/cluster\" down");
        }
    }

    private void theChineseQuickStartsPodGetsItsShare() throws IOException {
        List<String> blocks = Example.assignedTo("ReleaseIT#quickStart", "README.zh-CN.md");
        Files.writeString(folder.resolve("burn.yaml"), blocks.get(0));

        assertThat(onNode(blocks.get(1))).contains("\"totalBytes\":" + (8L << 30) + ",\"error\":0");
    }

    /** The test machine has no NPUs, so the README's command for that case replaces the page's. */
    private static String onTheSimulator(String commands) {
        List<String> install = Example.assignedTo("ReleaseIT#simulator", "README.md");
        assertThat(Example.assignedTo("ReleaseIT#simulator", "README.zh-CN.md")).isEqualTo(install);
        return commands.replaceAll("helm install .*", install.get(0).strip() + " --set controller.replicas=1");
    }

    /** Unpacks it, and starts its Java and the plugin under an emulator. */
    private void theArmImageIsForArm() throws IOException {
        sh("mkdir oci arm && tar -C oci -xf release/ascend-dra-images-*.tar");
        JsonNode list =
                blob(find(JsonMapper.shared().readTree(folder.resolve("oci/index.json")), "ascend-dra/driver:"));
        assertThat(list.findValuesAsString("architecture")).containsExactlyInAnyOrder("amd64", "arm64");
        blob(find(list, "\"arm64\"")).get("layers").forEach(layer -> sh("tar -C arm -xf " + path(layer)));

        assertThat(sh("""
                for library in arm/opt/ascend-dra/native/*.so; do aarch64-linux-gnu-readelf -h "$library" | grep -q AArch64; done
                qemu-aarch64 -L arm arm/opt/java/bin/java -Xint -jar arm/opt/ascend-dra/kubelet-plugin/kubelet-plugin.jar --help
                """)).contains("Usage: kubelet-plugin");
    }

    /** Compares them with the unpacked Arm image and the archive of the CLI. */
    private void theSbomsListWhatIsShipped() {
        List<String> driver = packageUrls("ascend-dra-driver-arm64");
        List<String> packages = sh("dpkg-query --admindir arm/var/lib/dpkg --show --showformat '${Package}\\n'")
                .lines()
                .toList();

        assertThat(packages).contains("libc6", "busybox", "openjdk-25-jre-headless");
        assertThat(packages)
                .allSatisfy(name -> assertThat(driver)
                        .anyMatch(url -> url.startsWith("pkg:deb/debian/" + name + "@")
                                && url.contains("arch=arm64&distro=debian-13")));
        assertThat(packageUrls("ascend-dra-driver-amd64")).hasSameSizeAs(driver);
        assertThat(driver).anyMatch(url -> url.startsWith("pkg:maven/io.grpc/grpc-netty@"));
        assertThat(jars(driver))
                .containsAll(
                        sh("basename -a arm/opt/ascend-dra/*/lib/*.jar").lines().toList());
        assertThat(jars(packageUrls("kubectl-npu")))
                .containsAll(sh("tar -tf release/kubectl-npu-*.tar.gz | grep -o '/lib/.*jar' | xargs basename -a")
                        .lines()
                        .toList());
    }

    private List<String> packageUrls(String sbom) {
        return JsonMapper.shared()
                .readTree(sh("cat release/" + sbom + "-*.cdx.json"))
                .get("components")
                .findValuesAsString("purl")
                .stream()
                .map(url -> URLDecoder.decode(url, UTF_8))
                .toList();
    }

    private static List<String> jars(List<String> packageUrls) {
        return packageUrls.stream()
                .map(url -> url.replaceAll("pkg:maven/.*/(.*)@([^?]*).*", "$1-$2.jar"))
                .toList();
    }

    private void theBundlesDocsHaveNoDeadLink() {
        sh(
                "mkdir bundle && tar -C bundle --strip-components 1 --exclude '*-images-*' -xf release/ascend-dra-offline-*.tar");

        assertThat(folder.resolve("bundle").resolve(PAGE)).exists();
        assertThat(Links.deadUnder(folder.resolve("bundle"))).isEmpty();
    }

    private static List<String> withoutComments(String page) {
        return Example.commandsFor(ReleaseIT.class, page)
                .lines()
                .map(line -> line.replaceAll(" +#.*", ""))
                .toList();
    }

    private static JsonNode find(JsonNode index, String text) {
        return index.get("manifests")
                .valueStream()
                .filter(entry -> entry.toString().contains(text))
                .findFirst()
                .orElseThrow();
    }

    private JsonNode blob(JsonNode descriptor) {
        return JsonMapper.shared().readTree(folder.resolve(path(descriptor)));
    }

    private static String path(JsonNode descriptor) {
        return "oci/blobs/" + descriptor.get("digest").asString().replace(':', '/');
    }

    private String onNode(String script) throws IOException {
        Files.writeString(folder.resolve("script"), script);
        return sh("\"$CHECKOUT/test/cluster\" exec bash -euo pipefail script");
    }

    private String sh(String script) {
        return Command.run(
                        List.of("bash", "-euo", "pipefail", "-c", "cd \"$0\"\n" + script, folder.toString()),
                        "",
                        Map.of(
                                "CHECKOUT",
                                Cluster.CHECKOUT.toString(),
                                "ASCEND_DRA_CLUSTER_DIR",
                                folder.resolve("cluster").toString()))
                .succeeded();
    }
}
