package io.ascenddra.test.teams;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Placements;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Each example runs on a node where the first free devices would be the wrong ones. */
@OnCluster
class TopologyIT {
    private static final String EXAMPLES = "deploy/examples/topology/";

    /** Creates the example's template, and submits its other objects as a dry run. */
    private static List<HasMetadata> load(Namespace test, String example) throws IOException {
        test.kubectl("create", "--dry-run=server", "--filename=" + EXAMPLES + example + ".yaml");
        KubernetesClient client = test.cluster().client();
        List<HasMetadata> objects = client.resourceList(
                        Files.readString(Cluster.CHECKOUT.resolve(EXAMPLES + example + ".yaml")))
                .items();
        objects.stream()
                .filter(ResourceClaimTemplate.class::isInstance)
                .forEach(template ->
                        client.resource(template).inNamespace(test.name()).create());
        return objects;
    }

    private static void refit(
            Namespace test, FakeNodes nodes, String model, int chips, int perCard, int perGroup, Set<Integer> faulty) {
        int aiCores = Map.of("910A", 32, "310P3", 8).getOrDefault(model, 20);
        nodes.report("fake-0", report -> {
            ObjectNode tree = JsonMapper.shared().valueToTree(report);
            ObjectNode first = (ObjectNode) tree.at("/chips/0");
            tree.putArray("chips")
                    .addAll(IntStream.range(0, chips)
                            .mapToObj(i -> first.deepCopy()
                                    .put("index", i)
                                    .put("model", model)
                                    .put("aiCores", aiCores)
                                    .put("uuid", "refitted-" + i)
                                    .put("card", i / perCard)
                                    .put("linkGroup", i / perGroup)
                                    .put("pcieRoot", "pci0000:0" + i / 2)
                                    .put("fault", faulty.contains(i) ? "broken" : null))
                            .toList());
            return JsonMapper.shared().treeToValue(tree, NodeReport.class);
        });
        eventually()
                .until(() -> test.cluster().slices().stream()
                                .flatMap(slice -> slice.getSpec().getDevices().stream())
                                .filter(device -> device.getName().startsWith("card-")
                                        && device.getAttributes()
                                                .get("uuid")
                                                .getString()
                                                .startsWith("refitted"))
                                .count()
                        == chips);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "|", textBlock = """
            link-group      | 910A  | 8  | 1 | 4  | 5     | card-0 card-1 card-2 card-3
            link-group      | 910B4 | 16 | 1 | 8  | 8 9 10 11 12 0 1 2 3 | card-4 card-5 card-6 card-7
            a3-pairs        | A3    | 8  | 2 | 16 | 7 3   | card-0 card-1 card-4 card-5
            duo-card        | 310P3 | 8  | 2 | 2  | 7 4   | card-2 card-3
            tensor-parallel | 910A  | 8  | 1 | 4  | 0 1 2 | share-4 share-5
            """)
    void anExampleGetsInterconnectedChips(
            String example,
            String model,
            int chips,
            int perCard,
            int perGroup,
            String faulty,
            String devices,
            Namespace test)
            throws IOException {
        Placements pods = new Placements(test);
        try (FakeNodes nodes = FakeNodes.create(test.cluster(), 1)) {
            refit(
                    test,
                    nodes,
                    model,
                    chips,
                    perCard,
                    perGroup,
                    Stream.of(faulty.split(" ")).map(Integer::valueOf).collect(toSet()));
            load(test, example);

            pods.place("p", example);

            assertThat(pods.devicesOf("p"))
                    .map(device -> device.replace("fake-0/", ""))
                    .containsExactlyInAnyOrder(devices.split(" "));
            pods.clear();
        }
    }

    @Test
    void aCardIsChosenUnderItsNicsRoot(Cluster cluster, Namespace test) throws IOException {
        String nic = """
                {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: nic.example.com},
                 spec: {selectors: [{cel: {expression: "device.driver == 'nic.example.com'"}}]}}
                ---
                {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: nic},
                 spec: {driver: nic.example.com, nodeName: fake-0, pool: {name: nic, generation: 1, resourceSliceCount: 1},
                  devices: [{name: eth, attributes: {resource.kubernetes.io/pcieRoot: {string: "pci0000:01"}}}]}}
                """;
        Placements pods = new Placements(test);
        try (FakeNodes nodes = FakeNodes.create(cluster, 1)) {
            refit(test, nodes, "910B4", 8, 1, 8, Set.of());
            load(test, "nic-aligned");
            try {
                test.apply("---\n" + nic);
                pods.place("p", "nic-aligned");

                assertThat(pods.devicesOf("p")).containsExactly("fake-0/card-3", "fake-0/eth");
                pods.clear();
            } finally {
                test.tryKubectl("---\n" + nic, "delete", "--filename=-").succeeded();
            }
        }
    }

    @Test
    void theTrainingJobTakesAllTheCardsOfTwoNodes(Cluster cluster, Namespace test) throws IOException {
        Placements pods = new Placements(test);
        Job job = forFakeNodes(load(test, "two-nodes").get(2));
        try (FakeNodes nodes = FakeNodes.create(cluster, 2)) {
            cluster.client().resource(job).inNamespace(test.name()).create();
            List<String> workers = eventually().until(() -> test.podsIn("Pending"), found -> found.size() == 2);

            assertThat(workers).map(pods::nodeOf).containsExactlyInAnyOrderElementsOf(nodes.names());
            assertThat(workers).flatMap(pods::devicesOf).hasSize(16);
            test.kubectl("delete", "job", "training");
            pods.clear();
        }
    }

    /** The job gets a third worker, for which only the other super-pod, or the server outside both, has room. */
    @Test
    void aJobStaysInOneSuperPod(Cluster cluster, Namespace test) throws IOException {
        Job job = forFakeNodes(load(test, "super-pod").get(1));
        job.getSpec().setCompletions(3);
        job.getSpec().setParallelism(3);
        try (FakeNodes nodes = FakeNodes.create(cluster, 0)) {
            nodes.growTo(5, TopologyIT::a3Server);
            eventually()
                    .untilAsserted(() -> assertThat(cluster.kubectl(
                                    "get",
                                    "nodes",
                                    "--selector=npu.ascend-dra.io/super-pod",
                                    "--output=jsonpath={.items[*].metadata.labels.npu\\.ascend-dra\\.io/super-pod}"))
                            .isEqualTo("7 8 7 8"));

            cluster.client().resource(job).inNamespace(test.name()).create();

            eventually().untilAsserted(() -> {
                assertThat(test.kubectl("get", "pods", "--output=jsonpath={.items[*].status.conditions[*].message}"))
                        .contains("3 node(s) didn't match pod affinity rules");
                assertThat(Stream.of(test.kubectl("get", "pods", "--output=jsonpath={.items[*].spec.nodeName}")
                                        .strip()
                                        .split(" "))
                                .sorted()
                                .toList())
                        .isIn(List.of("fake-0", "fake-2"), List.of("fake-1", "fake-3"));
            });
            test.kubectl("delete", "job", "super-pod");
            new Placements(test).clear();
        }
    }

    private static Job forFakeNodes(HasMetadata example) {
        Job job = (Job) example;
        PodSpec onPaper = FakeNodes.pod("any", "").getSpec();
        job.getSpec().getTemplate().getSpec().setNodeSelector(onPaper.getNodeSelector());
        job.getSpec().getTemplate().getSpec().setTolerations(onPaper.getTolerations());
        job.getSpec().getTemplate().getSpec().setTerminationGracePeriodSeconds(0L);
        return job;
    }

    /** Servers 0 and 2 are in super-pod 7, 1 and 3 in super-pod 8, and 4 in none. */
    private static NodeReport a3Server(int number, NodeReport real) {
        ObjectNode tree = JsonMapper.shared().valueToTree(real);
        ObjectNode first = (ObjectNode) tree.at("/chips/0");
        ArrayNode chips = tree.putArray("chips");
        for (int i = 0; i < 16; i++) {
            ObjectNode chip = first.deepCopy()
                    .put("index", i)
                    .put("model", "A3")
                    .put("uuid", "die-" + i)
                    .put("card", i / 2);
            if (number < 4) {
                chip.putObject("superPod")
                        .put("id", 7 + number % 2)
                        .put("serverIndex", number / 2)
                        .put("sdid", ((number / 2) << 22) + i);
            }
            chips.add(chip);
        }
        return JsonMapper.shared().treeToValue(tree, NodeReport.class);
    }
}
