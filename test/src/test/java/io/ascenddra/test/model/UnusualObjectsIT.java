package io.ascenddra.test.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.input.StrictReader;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Placements;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** Whatever the API server accepts must leave the controller up, the quota kept, and other pods unaffected. */
@OnCluster(kubernetes = "1.37")
class UnusualObjectsIT {
    private static final long SEED = Long.parseLong(System.getenv().getOrDefault("SEED", "1"));
    private static final int ROUNDS = 12;
    private static final int PODS_PER_ROUND = 25;
    private static final Map<String, Long> QUOTA = Map.of("cards", 3L, "cores", 900L, "memory", 280L << 30);

    private final Random random = new Random(SEED);
    private final Map<String, Integer> accepted = new TreeMap<>();
    private final List<String> failedCalls = new ArrayList<>();
    private KubernetesClient client;
    private SchemaMutator mutator;
    private String namespace;

    @Test
    void generatedObjectsBreakNothing(Cluster cluster, Namespace test) {
        client = cluster.client();
        namespace = test.name();
        mutator = new SchemaMutator(cluster, random);
        String instances = cluster.controllerInstances();
        ClaimGenerator.CLASSES.forEach((name, condition) ->
                client.resource(ClaimGenerator.deviceClass(name, condition)).create());
        test.apply("apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: team}\nspec: {hard: {%s}}"
                .formatted(QUOTA.entrySet().stream()
                        .map(limit -> "npu.ascend-dra.io/%s: '%d'".formatted(limit.getKey(), limit.getValue()))
                        .collect(joining(", "))));
        Cluster.eventually()
                .until(() -> test.kubectl("get", "quota", "team", "--output=jsonpath={.status.used}")
                        .contains("cores"));
        Namespace ordinary = new Namespace(cluster, "default");
        ordinary.apply(Claim.share("memory: 1Gi").asTemplate("share"));
        long mostCores = 0;
        try (FakeNodes nodes = FakeNodes.create(cluster, 2)) {
            for (int round = 0; round < ROUNDS; round++) {
                submit("g" + round);
                Placements beside = new Placements(ordinary);
                assertThat(beside.place("ordinary-" + round, "share")).isIn(nodes.names());
                Map<String, Long> held = allocated(cluster);
                assertThat(held)
                        .allSatisfy((key, amount) -> assertThat(amount).as(key).isLessThanOrEqualTo(QUOTA.get(key)));
                mostCores = Math.max(mostCores, held.getOrDefault("cores", 0L));
                beside.clear();
                test.kubectl(
                        "delete",
                        "--wait=false",
                        "pods,resourceclaims,resourcequotas,deviceclasses",
                        "--selector=unusual");
            }
        } finally {
            cluster.kubectl("delete", "deviceclasses", "--selector=generated");
        }

        System.out.printf("accepted with seed %d: %s; at most %d cores were allocated%n", SEED, accepted, mostCores);
        assertThat(cluster.controllerInstances()).isEqualTo(instances);
        assertThat(failedCalls).isEmpty();
        assertThat(cluster.driverLog("dra-controller")).doesNotContain("ERROR", "\tat io.ascenddra");
        assertThat(accepted)
                .hasSize(5)
                .allSatisfy((kind, count) -> assertThat(count).as(kind).isGreaterThan(5));
        assertThat(mostCores).as("some generated claims must be allocated").isPositive();
    }

    private void submit(String prefix) {
        List<String> classes = List.of(prefix + "-class-0", prefix + "-class-1");
        ClaimGenerator claims = new ClaimGenerator(random, classes);
        for (int i = 0; i < PODS_PER_ROUND; i++) {
            String name = prefix + "-" + i;
            boolean template = random.nextBoolean();
            create("{apiVersion: resource.k8s.io/v1, kind: %s, metadata: {name: %s}, spec: %s}"
                    .formatted(
                            template ? "ResourceClaimTemplate" : "ResourceClaim",
                            name,
                            template ? "{spec: " + claims.spec() + "}" : claims.spec()));
            Pod pod = FakeNodes.pod(name, name);
            if (!template) {
                pod.getSpec().setResourceClaims(List.of(new PodResourceClaim("npu", name, null)));
            }
            create(client.getKubernetesSerialization().asJson(pod));
        }
        // The classes come after the claims that name them, and the quotas last, since one may refuse everything.
        classes.forEach(name -> create(ClaimGenerator.deviceClass(name, "has(A.model)")));
        for (int i = 0; i < 2; i++) {
            create(
                    "{apiVersion: v1, kind: ResourceQuota, metadata: {name: %s-%d}, spec: {hard: {limits.huawei.com/Ascend910: 1}}}"
                            .formatted(prefix, i));
        }
    }

    private void create(String manifest) {
        ObjectNode object = (ObjectNode) StrictReader.parse(manifest.getBytes(UTF_8));
        String kind = object.path("kind").asString();
        IntStream.range(0, random.nextInt(3)).forEach(i -> mutator.mutate(object));
        object.withObject("/metadata/labels").put("unusual", "true");
        if (kind.equals("Pod")) {
            // No generated pod may reach the real node's kubelet.
            object.withObject("/spec").put("terminationGracePeriodSeconds", 0).remove("nodeName");
            object.withObject("/spec/nodeSelector").setAll((ObjectNode)
                    StrictReader.tree(FakeNodes.pod("", "").getSpec().getNodeSelector()));
        }
        String path = (object.path("apiVersion").asString().equals("v1") ? "/api/v1" : "/apis/resource.k8s.io/v1")
                + (kind.equals("DeviceClass")
                        ? "/deviceclasses"
                        : "/namespaces/%s/%ss".formatted(namespace, kind.toLowerCase(Locale.ROOT)));
        try {
            client.raw(path, "POST", object.toString());
            accepted.merge(kind, 1, Integer::sum);
        } catch (KubernetesClientException e) {
            if (e.getMessage().contains("failed calling webhook")) {
                failedCalls.add(object + ": " + e.getMessage());
            }
        }
    }

    /** From the claims' results and the published devices alone. */
    private Map<String, Long> allocated(Cluster cluster) {
        Map<String, Device> devices = new HashMap<>();
        cluster.slices()
                .forEach(
                        slice -> slice.getSpec().getDevices().forEach(device -> devices.put(device.getName(), device)));
        Map<String, Long> sums = new HashMap<>();
        client.resources(ResourceClaim.class).inNamespace(namespace).list().getItems().stream()
                .flatMap(claim -> Claims.results(claim).stream())
                .forEach(result -> {
                    sums.merge("cards", result.getDevice().startsWith("card-") ? 1L : 0L, Long::sum);
                    for (String capacity : List.of("cores", "memory")) {
                        Quantity whole = devices.get(result.getDevice())
                                .getCapacity()
                                .get(capacity)
                                .getValue();
                        sums.merge(
                                capacity,
                                result.getConsumedCapacity()
                                        .getOrDefault(capacity, whole)
                                        .getNumericalAmount()
                                        .longValue(),
                                Long::sum);
                    }
                });
        return sums;
    }
}
