package io.ascenddra.test.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import java.io.IOException;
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
    /** The test machine has no NPUs, and its cluster no registry. */
    private static final String ON_THE_SIMULATOR =
            "helm() { command helm \"$@\" --set simulator.enabled=true,controller.replicas=1,image.pullPolicy=Never; }\n";

    @TempDir
    Path folder;

    @Test
    void theReleaseRunsCardsVnpusAndSharesOutsideTheCheckout() throws IOException {
        List<String> commands = List.of(Example.commandsFor(ReleaseIT.class, PAGE)
                .replace("/tmp/", folder + "/")
                .split("\n", 2));
        assertThat(Example.commandsFor(ReleaseIT.class, "README.md").lines())
                .isSubsetOf(Example.commandsFor(ReleaseIT.class, PAGE).lines().toList());
        sh("""
                git init --quiet --bare origin.git
                git() { command git -c user.name=test -c user.email=test@example.com "$@"; }
                git --git-dir=origin.git --work-tree="$CHECKOUT" add --all
                git --git-dir=origin.git --work-tree="$CHECKOUT" commit --quiet --message 'The checkout as it is'
                git clone --quiet "file://$PWD/origin.git" 'a clone'
                (cd 'a clone' && %s)
                rm -rf 'a clone' origin.git
                cd release && sha256sum --check --quiet SHA256SUMS
                """.formatted(commands.get(0)));
        theArmImageIsForArm();
        try {
            sh("\"$CHECKOUT/test/cluster\" up --bare");
            String output = onNode(ON_THE_SIMULATOR + commands.get(1) + """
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
        } finally {
            sh("\"$CHECKOUT/test/cluster\" down");
        }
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
