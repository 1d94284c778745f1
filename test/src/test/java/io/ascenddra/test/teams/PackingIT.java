package io.ascenddra.test.teams;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Placements;
import io.ascenddra.test.cluster.Pods;
import io.ascenddra.test.cluster.ScoringScheduler;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@OnCluster
class PackingIT {
    private static final Map<String, String> OVER_CHIPS = Map.of("npu.ascend-dra.io/chip-packing", "spread");
    private static final Map<String, String> OVER_NODES = Map.of("npu.ascend-dra.io/node-packing", "spread");

    private static List<String> burst(Placements pods, String template, int count, Map<String, String> annotations) {
        List<String> names =
                IntStream.range(0, count).mapToObj(i -> template + "-" + i).toList();
        names.forEach(name -> pods.submit(name, template, annotations));
        List<String> devices =
                names.stream().flatMap(name -> pods.devicesOf(name).stream()).toList();
        pods.clear();
        return devices;
    }

    private static Set<String> nodesOf(List<String> devices) {
        return devices.stream().map(device -> device.split("/", -1)[0]).collect(toSet());
    }

    @Test
    void kubeSchedulerPacksNodesByTheScoresAndSpreadsThemOnRequest(Cluster cluster, Namespace test) throws IOException {
        test.apply(Claim.cards(1).asTemplate("card"), Claim.vnpu("vir05_1c_8g").asTemplate("vnpu"));

        try (ScoringScheduler scheduler = new ScoringScheduler(cluster);
                FakeNodes nodes = FakeNodes.create(cluster, 4)) {
            Placements pods = scheduler.in(test);
            // Until the scheduler has listed every slice, and the controller has loaded its classes.
            burst(pods, "card", 1, Map.of());

            assertThat(nodesOf(burst(pods, "card", 6, Map.of()))).hasSize(1);
            assertThat(burst(pods, "vnpu", 4, Map.of()))
                    .map(device -> device.replaceAll("-vir.*", ""))
                    // The scheduler of 1.35 may start with either slice of vNPUs.
                    .isSubsetOf("fake-0/vnpu-0", cluster.isRelease("1.35") ? "fake-0/vnpu-7" : "");
            assertThat(nodesOf(burst(pods, "card", 4, OVER_NODES))).containsExactlyInAnyOrderElementsOf(nodes.names());
        }
    }

    @Test
    void sharesAndVnpusSpreadOnRequest(Cluster cluster, Namespace test) {
        test.apply(
                Claim.share("cores: 10, memory: 1Gi").asTemplate("share"),
                Claim.exactly("deviceClassName: ascend-vnpu").asTemplate("vnpu"));
        Placements pods = new Placements(test);
        try (FakeNodes nodes = FakeNodes.create(cluster, 3)) {

            List<String> overChips = burst(pods, "share", 5, OVER_CHIPS);
            List<String> vnpus = burst(pods, "vnpu", 4, OVER_CHIPS);
            List<String> overNodes = burst(pods, "share", 3, OVER_NODES);

            assertThat(overChips).doesNotHaveDuplicates();
            assertThat(vnpus).doesNotHaveDuplicates().allMatch(device -> device.endsWith("vir05-1c-8g-0"));
            assertThat(nodesOf(overChips)).hasSize(1);
            assertThat(nodesOf(overNodes)).containsExactlyInAnyOrderElementsOf(nodes.names());
        }
    }

    @Test
    void theSpreadExampleRunsOnThreeChipsAndAMisspeltAnnotationIsRefused(Namespace test) {
        String misspelt = Pods.idle("p", "resourceClaimTemplateName: spread")
                .replace("{name: p}", "{name: p, annotations: {npu.ascend-dra.io/chip-packing: sprad}}");

        test.kubectl("apply", "--filename=deploy/examples/teams/spread.yaml");

        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).hasSize(3));
        assertThat(test.podsIn("Running")).map(test::devicesOf).doesNotHaveDuplicates();
        assertThat(test.tryApply(misspelt).failed()).contains("to binpack or spread");
    }
}
