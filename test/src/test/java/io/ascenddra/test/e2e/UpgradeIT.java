package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import io.ascenddra.test.docs.Example;
import io.ascenddra.test.image.Images;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@OnCluster(values = Disruptions.VALUES)
class UpgradeIT {
    private static final String SHIM = "sha256sum /run/ascend-dra/lib/libascend_dra_shim.so";
    private static final List<String> KINDS = List.of("tenant", "vnpu", "card");

    @Test
    void anUpgradeWithANewShimAndItsRollbackFailNoPod(Cluster cluster, Namespace test, @TempDir Path folder)
            throws IOException {
        Disruptions node = new Disruptions(cluster);
        Path archive = Images.saveWithAnotherShim("next", folder);
        node.sh("ctr --namespace k8s.io images import '" + archive + "'");
        node.sh("ctr --namespace k8s.io images tag docker.io/ascend-dra/simulator:{dev,next}");
        test.apply(
                Claim.share("cores: 10, memory: 2Gi")
                        .withIdlePods("tenant")
                        .replace(Pods.IDLE, "trap exit TERM; while npu-burn --alloc 1Gi --seconds 1; do :; done"),
                Claim.vnpu("vir05_1c_8g").asTemplate("vnpu"),
                Claim.cards(1).asTemplate("card"));
        test.awaitRunning("tenant");
        String oldShim = test.sh("tenant", SHIM).succeeded();

        String crd = "crd/npunodes.npu.ascend-dra.io";
        // As the first release left it: older, and not Helm's.
        cluster.kubectl("annotate", crd, "meta.helm.sh/release-name-");
        cluster.kubectl(
                "patch",
                crd,
                "--type=json",
                "--patch=[{\"op\": \"remove\", \"path\": \"/spec/versions/0/additionalPrinterColumns\"}]");

        CompletableFuture<Void> upgrade = CompletableFuture.runAsync(() -> follow("upgrade", node));
        List<String> arrivals = new ArrayList<>();
        eventually().pollInterval(Duration.ofSeconds(1)).until(() -> {
            String pod = "arrival-" + arrivals.size();
            test.apply(Pods.idle(pod, "resourceClaimTemplateName: " + KINDS.get(arrivals.size() % KINDS.size()))
                    .replace(Pods.IDLE, "npu-burn --alloc 1Gi --seconds 0"));
            arrivals.add(pod);
            return upgrade.isDone();
        });
        upgrade.join();

        eventually().untilAsserted(() -> assertThat(test.podsIn("Succeeded")).containsAll(arrivals));
        test.apply(Pods.idle("newcomer", "resourceClaimTemplateName: tenant"));
        test.awaitRunning("tenant", "newcomer");
        String newShim = test.sh("newcomer", SHIM).succeeded();
        assertThat(test.sh("tenant", SHIM).succeeded()).isEqualTo(oldShim).isNotEqualTo(newShim);

        follow("rollback", node);

        test.apply(Pods.idle("latecomer", "resourceClaimTemplateName: tenant"));
        test.awaitRunning("tenant", "newcomer", "latecomer");
        assertThat(test.sh("latecomer", SHIM).succeeded()).isEqualTo(oldShim);
        assertThat(test.sh("newcomer", SHIM).succeeded()).isEqualTo(newShim);
        assertThat(test.burn("newcomer", "").error()).isZero();
        assertThat(test.kubectl("get", "events")).doesNotContain("FailedPrepareDynamicResources");
        assertThat(cluster.kubectl("get", "npunodes")).contains("PARTITIONED");
    }

    private static void follow(String step, Disruptions node) {
        node.sh("set -e\n"
                + Example.assignedTo("UpgradeIT#" + step, "docs/guides/upgrade.md")
                        .get(0)
                        .replace("CHART", "deploy/chart --set image.tag=next"));
        node.awaitPluginRollout();
    }
}
