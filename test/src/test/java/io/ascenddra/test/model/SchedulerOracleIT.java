package io.ascenddra.test.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.placement.AllocatorProfile;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.PodResource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Gives generated claims to the real kube-scheduler and to the placement simulator, which must choose the same devices
 * or both choose none. Steering is off and the controller is stopped, so the slices stay as they are.
 */
@OnCluster(kubernetes = "1.37", values = "test/lib/unsteered-values.yaml")
class SchedulerOracleIT {
    private static final long SEED = Long.parseLong(System.getenv().getOrDefault("SEED", "1"));
    private static final int NODES = 60;
    private static final int PODS_PER_NODE = 8;
    private static final String UNFIT = "unfit";
    private static final String GIVES_UP = "the scheduler gives up";

    /** The scheduler stops searching a node after 10 s. */
    private static final String NO_VERDICT = "no verdict";

    private static final Settings SETTINGS = SettingsFile.parse("steering: false".getBytes(UTF_8));
    private static final ClusterFeatures FEATURES = new ClusterFeatures(true, true, new KubernetesVersion("v1.37.2"));

    private final ClaimGenerator generator = new ClaimGenerator(new Random(SEED), List.of());
    private final DeviceMatcher matcher = new DeviceMatcher();
    private KubernetesClient client;
    private String namespace;

    private record Case(String pod, List<String> claims, String description, String simulated) {}

    @Test
    void theSimulatorChoosesWhatTheSchedulerChooses(Cluster cluster, Namespace test) {
        client = cluster.client();
        namespace = test.name();
        ClaimGenerator.CLASSES.forEach((name, condition) ->
                client.resource(ClaimGenerator.deviceClass(name, condition)).create());
        Map<String, Integer> outcomes = new TreeMap<>();
        List<String> disagreements = new ArrayList<>();
        try (FakeNodes nodes = FakeNodes.create(cluster, 0)) {
            nodes.growTo(NODES, SchedulerOracleIT::hardware);
            cluster.scaleController(0);
            try {
                for (int round = 0; round < PODS_PER_NODE; round++) {
                    for (Case submitted : submitTo(nodes.names(), round)) {
                        String scheduled = outcome(submitted);
                        outcomes.merge(scheduled.startsWith("[") ? "placed" : scheduled, 1, Integer::sum);
                        // The simulator rules some pods out by counting devices, before it would meet the scheduler's
                        // error.
                        boolean bothRefuse = scheduled.equals(GIVES_UP)
                                && submitted.simulated().equals(UNFIT);
                        if (!bothRefuse && !scheduled.equals(NO_VERDICT) && !scheduled.equals(submitted.simulated())) {
                            disagreements.add("%s%n  scheduler: %s%n  simulator: %s%n"
                                    .formatted(submitted.description(), scheduled, submitted.simulated()));
                        }
                    }
                }
            } finally {
                client.pods().inNamespace(namespace).delete();
                client.resources(ResourceClaim.class).inNamespace(namespace).delete();
                cluster.scaleController(1);
            }
        }

        System.out.println("the scheduler's outcomes, with seed " + SEED + ": " + outcomes);
        assertThat(disagreements).isEmpty();
        assertThat(requireNonNullElse(outcomes.remove(NO_VERDICT), 0)).isLessThan(10);
        assertThat(outcomes)
                .as("the cases must cover each outcome")
                .containsOnlyKeys("placed", UNFIT, GIVES_UP)
                .allSatisfy((outcome, count) -> assertThat(count).isGreaterThan(10));
    }

    /** Two models, sibling chips, a chip without a PCIe root, and a driver that is a pre-release. */
    private static NodeReport hardware(int node, NodeReport idle) {
        boolean duo = node % 3 == 0;
        List<Chip> chips = IntStream.range(0, duo ? 2 : 4)
                .mapToObj(i -> new Chip(
                        i,
                        duo ? "310P3" : "910B4",
                        "uuid-" + i,
                        duo ? 0 : i,
                        i / 2,
                        i % 2,
                        "0000:0%d:00.0".formatted(i),
                        i == 1 ? null : "pci0000:0" + i / 3,
                        null,
                        duo ? 8 : 20,
                        Bytes.parse(duo ? "21Gi" : "28Gi"),
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null))
                .toList();
        return new NodeReport(
                idle.phase(),
                null,
                null,
                node % 2 == 0 ? "25.5.0" : "25.5.rc2",
                idle.summary(),
                chips,
                List.of(),
                List.of());
    }

    private List<Case> submitTo(List<String> nodes, int round) {
        RequestResolver resolver = new RequestResolver(
                matcher,
                client.resources(DeviceClass.class).list().getItems().stream()
                        .map(NpuClass::of)
                        .collect(toMap(NpuClass::name, found -> found)));
        List<NpuClaim> earlier = client.resources(ResourceClaim.class).inNamespace(namespace).list().getItems().stream()
                .map(NpuClaim::of)
                .toList();
        List<ResourceSlice> slices =
                client.resources(ResourceSlice.class).list().getItems();
        List<Case> cases = new ArrayList<>();
        for (String node : nodes) {
            String name = node + "-" + round;
            List<String> specs = Stream.generate(generator::spec)
                    .limit(generator.random().nextInt(4) == 0 ? 2 : 1)
                    .toList();
            Pod pod = FakeNodes.pod(name, "");
            pod.getSpec().getNodeSelector().put("kubernetes.io/hostname", node);
            List<NpuClaim> claims = new ArrayList<>();
            for (String spec : specs) {
                String claim = name + "-" + claims.size();
                claims.add(NpuClaim.of((ResourceClaim) client.resource(
                                "apiVersion: resource.k8s.io/v1\nkind: ResourceClaim\nmetadata: {name: %s}\nspec: %s"
                                        .formatted(claim, spec))
                        .inNamespace(namespace)
                        .create()));
                pod.getSpec().getResourceClaims().add(new PodResourceClaim(claim, claim, null));
            }
            PendingPod pending = PendingPod.of(
                            client.resource(pod).inNamespace(namespace).create())
                    .orElseThrow();
            NodeDevices devices = devicesOf(node, earlier);
            Placement placement = new PlacementSimulator(matcher, AllocatorProfile.of(pending.scheduler(), FEATURES))
                    .place(
                            resolver.resolve(pending, claims, CostBudget.untimed())
                                    .demand(),
                            devices,
                            publishedOrder(node, slices),
                            CostBudget.untimed());
            cases.add(new Case(
                    name,
                    pending.claims(),
                    "%s beside %s: %s".formatted(name, devices.held().held(), specs),
                    describe(placement)));
        }
        return cases;
    }

    private NodeDevices devicesOf(String node, List<NpuClaim> claims) {
        Set<AllocatedDevice> allocated = claims.stream()
                .filter(claim -> claim.node().equals(Optional.of(node)))
                .flatMap(claim -> claim.devices().stream())
                .collect(toSet());
        NodeReport report =
                client.resources(NpuNode.class).withName(node).require().getStatus();
        return NodeDevices.of(
                NodeState.of(
                        new NodeInfo(node, node, Map.of(), List.of(), Map.of(), null),
                        report,
                        pod -> true,
                        allocated,
                        List.of(),
                        List.of()),
                SETTINGS,
                FEATURES);
    }

    /** A running controller would move a chip's vNPUs forward once it is split. */
    private static DeviceOrder publishedOrder(String node, List<ResourceSlice> slices) {
        List<String> names = slices.stream()
                .filter(slice -> node.equals(slice.getSpec().getNodeName()))
                .flatMap(slice -> slice.getSpec().getDevices().stream())
                .map(Device::getName)
                .toList();
        return (alternative, type, devices) -> devices.devices(type).stream()
                .sorted(comparingInt(device -> names.indexOf(device.name().toString())))
                .toList();
    }

    private static String describe(Placement placement) {
        if (placement instanceof Placement.Fits fits) {
            return fits.assignments().stream()
                    .map(chosen ->
                            chosen.alternative().name() + "=" + chosen.device().name())
                    .toList()
                    .toString();
        }
        return switch (((Placement.Unfit) placement).reason()) {
            case SELECTOR_FAILS, ALL_BREAKS_CONSTRAINT -> GIVES_UP;
            case SEARCH_LIMIT -> "undecided";
            default -> UNFIT;
        };
    }

    /** A pod that was refused is deleted, so that it takes no device later. */
    private String outcome(Case submitted) {
        PodResource pod = client.pods().inNamespace(namespace).withName(submitted.pod());
        String verdict = verdict(Cluster.eventually()
                .pollInterval(Duration.ofMillis(20))
                .until(pod::require, found -> !verdict(found).isEmpty()));
        if (!verdict.equals("bound")) {
            pod.delete();
            return verdict;
        }
        return submitted.claims().stream()
                .map(name -> client.resources(ResourceClaim.class)
                        .inNamespace(namespace)
                        .withName(name)
                        .require())
                .flatMap(claim -> claim.getStatus().getAllocation().getDevices().getResults().stream())
                .map(result -> result.getRequest() + "=" + result.getDevice())
                .toList()
                .toString();
    }

    private static String verdict(Pod pod) {
        String message = pod.getStatus().getConditions().stream()
                .map(condition -> String.valueOf(condition.getMessage()))
                .collect(joining());
        if (pod.getSpec().getNodeName() != null) {
            return "bound";
        }
        if (message.contains("timed out")) {
            return NO_VERDICT;
        }
        if (message.contains("CEL runtime error") || message.contains("constraint would not be satisfied")) {
            return GIVES_UP;
        }
        return message.matches(".*(cannot allocate all claims|exceeds the claim limit).*") ? UNFIT : "";
    }
}
