package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Burn;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Placements;
import io.ascenddra.test.cluster.Pods;
import io.ascenddra.test.docs.Guide;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@OnCluster
class ExamplesIT {
    private static final String TEMPLATE = "ResourceClaimTemplate";

    @Test
    void everyExampleRunsToCompletion(Namespace test) {
        long pods = test.kubectl("apply", "--filename=deploy/examples")
                .lines()
                .filter(line -> line.startsWith("pod/"))
                .count();

        assertThat(pods).isPositive();
        eventually().untilAsserted(() -> assertThat(test.podsIn("Succeeded")).hasSize((int) pods));
    }

    @Test
    void theClaimOfTheReadmeRuns(Namespace test) throws IOException {
        String manifest = Files.readString(Cluster.CHECKOUT.resolve("README.md"))
                .split("```yaml\n", 2)[1]
                .split("```", 2)[0];
        test.apply(manifest, Pods.idle("reader", "resourceClaimTemplateName: third"));
        test.awaitRunning("reader");

        assertThat(test.burn("reader", "").totalBytes()).isEqualTo(8L << 30);
    }

    @Test
    void theVllmServersGetTheirShareAndTheirCards(Namespace test) {
        // What vLLM takes of the share: 0.9 of 8Gi.
        test.apply(Guide.read("vllm").withNpuBurn("7373Mi").manifests(TEMPLATE, "Deployment", "Service"));

        assertBurns(test, "deployment/qwen-small", 1, 8);
        assertBurns(test, "deployment/qwen-large", 2, 28);
    }

    @Test
    void thePodOfKservesPredictorGetsItsShare(Namespace test) {
        Guide guide = Guide.read("kserve").withNpuBurn("10Gi");
        test.apply(guide.manifests(TEMPLATE));
        test.apply(Guide.pod("predictor", guide.find("predictor").retain("resourceClaims", "containers", "volumes")));

        assertBurns(test, "predictor", 1, 12);
    }

    @Test
    void thePodOfEachNotebookProfileGetsItsNpu(Namespace test) {
        Guide guide = Guide.read("jupyterhub");
        test.apply(guide.manifests(TEMPLATE));
        List<JsonNode> profiles = guide.find("singleuser").findValues("kubespawner_override");
        for (int i = 0; i < profiles.size(); i++) {
            ObjectNode spec = profiles.get(i).withObject("/extra_pod_config");
            ObjectNode container = profiles.get(i).withObject("/extra_container_config");
            container.put("name", "notebook").putObject("securityContext").put("runAsUser", 1000);
            spec.putArray("containers").add(Guide.useNpuBurn(container, "3Gi"));
            test.apply(Guide.pod("profile-" + i, spec));
        }

        assertBurns(test, "profile-0", 1, 4);
        assertBurns(test, "profile-1", 1, 28);
    }

    @Test
    void theTrainingJobsWorkersGetANodeEach(Cluster cluster, Namespace test) {
        Guide guide = Guide.read("training").withNpuBurn("1Gi");
        guide.find("template")
                .withObject("/spec")
                .put("terminationGracePeriodSeconds", 0)
                .putArray("tolerations")
                .addObject()
                .put("operator", "Exists");
        try (FakeNodes nodes = FakeNodes.create(cluster, 1)) {
            test.apply(guide.manifests(TEMPLATE, "Service", "Job"));
            String running = eventually()
                    .until(() -> test.podsIn("Running"), found -> found.size() == 1)
                    .get(0);
            String other = eventually()
                    .until(() -> test.podsIn("Pending"), found -> found.size() == 1)
                    .get(0);

            assertBurns(test, running, 8, 28);
            test.sh(running, "test -e /etc/hccn.conf").succeeded();
            assertThat(test.kubectl(
                            "get",
                            "pods",
                            "--output=jsonpath={range .items[*]}{.spec.hostname}.{.spec.subdomain} {end}"))
                    .isEqualTo("train-0.train train-1.train ");
            eventually()
                    .untilAsserted(() -> assertThat(test.kubectl("get", "endpointslices", "--output=json"))
                            .contains(running));
            Placements pods = new Placements(test);
            assertThat(pods.nodeOf(other)).isEqualTo(nodes.names().get(0));
            assertThat(pods.devicesOf(other)).hasSize(8);
            test.kubectl("delete", "job", "train");
            pods.clear();
        }
    }

    private static void assertBurns(Namespace test, String workload, int devices, long gib) {
        test.awaitAllocation(workload);
        assertThat(Burn.parse(test.kubectl("logs", workload)))
                .extracting(Burn::devices, Burn::totalBytes)
                .containsExactly(devices, gib << 30);
    }
}
