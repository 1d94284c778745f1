package io.ascenddra.test.cluster;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.node.Chip;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.ReplicaSetBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Creates many pods at once on {@link FakeNodes}. ReplicaSets own them, so a pod evicted after a collision is replaced.
 */
public final class Burst implements AutoCloseable {
    /** A mix for 50 nodes, which needs about half of their 400 chips. */
    public static final Map<Claim, Integer> MIXED = Map.of(
            Claim.cards(1),
            80,
            Claim.cards(2),
            20,
            Claim.vnpu("vir05_1c_8g"),
            60,
            Claim.vnpu("vir10_3c_16g"),
            40,
            Claim.share("cores: 30, memory: 8Gi"),
            100,
            Claim.share("cores: 10, memory: 2Gi"),
            100);

    private final KubernetesClient client;
    private final Namespace test;
    private final SharedIndexInformer<Pod> pods;
    private final SharedIndexInformer<ResourceClaim> claims;

    private int wanted;

    public Burst(Namespace test) {
        this.test = test;
        client = test.cluster().client();
        pods = client.pods().inNamespace(test.name()).inform();
        claims = client.resources(ResourceClaim.class).inNamespace(test.name()).inform();
    }

    /** Starts that many pods for each claim. Returns once all are placed, and no chip is overbooked. */
    public Duration place(Map<Claim, Integer> mix) {
        Map<String, Claim> templates = mix.keySet().stream()
                .collect(toMap(claim -> "kind-" + Integer.toHexString(claim.hashCode()), claim -> claim));
        test.apply(templates.entrySet().stream()
                .map(entry -> entry.getValue().asTemplate(entry.getKey()))
                .toArray(String[]::new));
        List<Chip> chips = test.cluster().report().chips();
        long start = System.nanoTime();
        templates.forEach((name, claim) -> client.resource(new ReplicaSetBuilder()
                        .withNewMetadata()
                        .withNamespace(test.name())
                        .withName(name)
                        .endMetadata()
                        .withNewSpec()
                        .withReplicas(mix.get(claim))
                        .withNewSelector()
                        .addToMatchLabels("kind", name)
                        .endSelector()
                        .withNewTemplate()
                        .withNewMetadata()
                        .addToLabels("kind", name)
                        .endMetadata()
                        .withSpec(FakeNodes.pod("", name).getSpec())
                        .endTemplate()
                        .endSpec()
                        .build())
                .create());
        wanted += mix.values().stream().mapToInt(count -> count).sum();
        awaitPlaced(chips, Set.of());
        return Duration.ofNanos(System.nanoTime() - start);
    }

    /** Deletes a random third of the pods, and waits until their replacements are placed without overbooking. */
    public void churn(Random random) {
        List<Pod> deleted = pods.getStore().list().stream()
                .sorted(comparing(Claims::key))
                .filter(pod -> random.nextInt(3) == 0)
                .toList();
        deleted.parallelStream().forEach(pod -> client.resource(pod).delete());
        awaitPlaced(
                test.cluster().report().chips(),
                deleted.stream().map(Claims::key).collect(toSet()));
    }

    @Override
    public void close() {
        client.apps().replicaSets().inNamespace(test.name()).delete();
        client.pods().inNamespace(test.name()).delete();
        Cluster.eventually()
                .until(() -> pods.getStore().list().isEmpty()
                        && claims.getStore().list().isEmpty());
        pods.close();
        claims.close();
    }

    private void awaitPlaced(List<Chip> chips, Set<String> gone) {
        Cluster.eventually()
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofMillis(200))
                .untilAsserted(() -> {
                    assertThat(pods.getStore().list().stream()
                                    .filter(pod ->
                                            pod.getSpec().getNodeName() != null && !gone.contains(Claims.key(pod)))
                                    .count())
                            .as("pods placed")
                            .isEqualTo(wanted);
                    Map<String, List<ResourceClaim>> byNode = claims.getStore().list().stream()
                            .filter(Claims::isAllocated)
                            .collect(groupingBy(claim -> Claims.node(claim).orElseThrow()));
                    assertThat(byNode.values().stream().mapToInt(List::size).sum())
                            .as("claims allocated")
                            .isEqualTo(wanted);
                    byNode.forEach((node, held) -> assertNotOverbooked(node, chips, held));
                });
    }

    private static void assertNotOverbooked(String node, List<Chip> chips, List<ResourceClaim> held) {
        Map<String, List<DeviceRequestAllocationResult>> byChip = held.stream()
                .flatMap(claim -> Claims.results(claim).stream())
                .collect(groupingBy(result -> nameParts(result)[1]));
        Map<String, Chip> known = chips.stream().collect(toMap(chip -> Integer.toString(chip.index()), chip -> chip));
        assertThat(byChip.keySet()).as(node).isSubsetOf(known.keySet());
        byChip.forEach((index, results) -> assertFits(node + ", chip " + index, known.get(index), results));
    }

    /** Sums the allocation results, so that a bug in the product's capacity rule cannot hide itself. */
    private static void assertFits(String where, Chip chip, List<DeviceRequestAllocationResult> results) {
        List<String> devices =
                results.stream().map(DeviceRequestAllocationResult::getDevice).toList();
        String description = where + " with " + devices;
        String type = nameParts(results.get(0))[0];
        assertThat(devices).as(description).allMatch(device -> device.startsWith(type + "-"));
        switch (type) {
            case "card" -> assertThat(devices).as(description).hasSize(1);
            case "vnpu" -> {
                assertThat(devices).as(description).doesNotHaveDuplicates();
                // A template's name starts with its AI cores, as in vir05. The mixes used here run out of those first.
                int aiCores = results.stream()
                        .mapToInt(result -> Integer.parseInt(nameParts(result)[2].substring("vir".length())))
                        .sum();
                assertThat(aiCores).as(description).isLessThanOrEqualTo(chip.aiCores());
            }
            default -> {
                assertThat(devices).as(description).hasSizeLessThanOrEqualTo(20);
                assertThat(consumed(results, Capacity.CORES)).as(description).isLessThanOrEqualTo(100);
                assertThat(consumed(results, Capacity.MEMORY))
                        .as(description)
                        .isLessThanOrEqualTo(chip.memory().count());
            }
        }
    }

    private static long consumed(List<DeviceRequestAllocationResult> results, String capacity) {
        return results.stream()
                .mapToLong(result -> result.getConsumedCapacity()
                        .get(capacity)
                        .getNumericalAmount()
                        .longValueExact())
                .sum();
    }

    /** The type, the chip, and for a vNPU the parts of its template. */
    private static String[] nameParts(DeviceRequestAllocationResult result) {
        return result.getDevice().split("-", -1);
    }
}
