package io.ascenddra.controller.priority;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.priority.ClusterPods;
import io.ascenddra.allocation.priority.ClusterRoom;
import io.ascenddra.allocation.priority.DisruptionBudget;
import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.priority.ReservationPlan;
import io.ascenddra.allocation.priority.ReservationPlanner;
import io.ascenddra.allocation.priority.ReservationsFormat;
import io.ascenddra.allocation.priority.RoomFinder;
import io.ascenddra.allocation.priority.SearchHistory;
import io.ascenddra.allocation.priority.Waiter;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.input.StrictReader;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Nodes of 192 CPUs with 910B4 chips, their pods, and one plan after another. Every pod is an hour old unless it says otherwise. */
final class Scenario {
    static final Instant START = Instant.parse("2026-01-01T12:00:00Z");

    static final String SPARE = "deviceClassName: spare, capacity: {requests: {memory: 1Gi}}";

    final List<DisruptionBudget> budgets = new ArrayList<>();
    final Map<String, PodGroup> groups = new HashMap<>();
    final Set<String> overQuota = new HashSet<>();
    /** Pods whose claims the scheduler has allocated, and that it is about to bind. */
    final Set<String> allocated = new HashSet<>();

    Instant now = START;
    ReservationPlan plan = new ReservationPlan(List.of(), List.of(), List.of(), Map.of(), false);

    private final Map<String, Integer> chips = new TreeMap<>();
    private final Map<String, TestPod> pods = new LinkedHashMap<>();
    private Settings settings;
    private SearchHistory history = new SearchHistory();

    /** Each node is {@code name:chips}. */
    Scenario(String settings, String... nodes) {
        settings(settings);
        Stream.of(nodes)
                .map(node -> node.split(":", 2))
                .forEach(parts -> chips.put(parts[0], Integer.valueOf(parts[1])));
    }

    void settings(String yaml) {
        settings = Fixtures.settings(yaml);
    }

    /** A device is a name, or {@code share-0:30} for 30 cores. */
    TestPod running(String name, String node, String... devices) {
        TestPod pod = new TestPod(name, devices.length == 0 ? "" : askFor(devices), List.of(devices));
        pod.pod.getSpec().setNodeName(node);
        pods.put(name, pod);
        return pod;
    }

    TestPod waiting(String name, String ask) {
        pods.put(name, new TestPod(name, ask, List.of()).age(20));
        return pods.get(name);
    }

    TestPod pod(String name) {
        return pods.get(name);
    }

    void remove(String... names) {
        List.of(names).forEach(pods::remove);
    }

    void failOver() {
        history = new SearchHistory();
        List<ChipReservation> stored = ReservationsFormat.read(ReservationsFormat.write(plan.reservations()));
        plan = new ReservationPlan(stored, List.of(), List.of(), Map.of(), false);
    }

    static String cards(int count) {
        return "deviceClassName: card, count: " + count;
    }

    static String share(int cores) {
        return "deviceClassName: share, capacity: {requests: {cores: %d, memory: 1Gi}}".formatted(cores);
    }

    static String vnpu(String template) {
        return TestClaims.ask("partition", 1, "", "npu.template == '" + template + "'");
    }

    /** The next plan, each reservation as {@code pod PHASE node[chips] victims}. */
    List<String> plan() {
        ClusterPods all =
                new ClusterPods(pods.values().stream().map(TestPod::info).toList(), budgets, groups, now);
        RoomFinder finder = new RoomFinder(
                new ClusterRoom(chips.keySet().stream().map(this::node).toList(), all, TestClaims.MATCHER),
                pod -> Waiter.replacing(
                        pod,
                        (namespace, name) ->
                                Optional.of(NpuClaim.of(pods.get(name).claim())),
                        TestClaims.RESOLVER),
                pod -> true);
        plan = new ReservationPlanner(
                        settings,
                        finder,
                        history,
                        waiter -> !overQuota.contains(waiter.ref().name()),
                        plan.reservations())
                .plan(pods.values().stream()
                        .filter(pod -> pod.pod.getSpec().getNodeName() == null
                                && !pod.ask.isEmpty()
                                && !allocated.contains(pod.name))
                        .map(TestPod::waiter)
                        .sorted(comparing(waiter -> waiter.pod().created()))
                        .toList());
        return plan.reservations().stream()
                .map(one -> "%s %s %s%s %s"
                        .formatted(
                                one.pod().name(),
                                one.phase(),
                                one.node(),
                                one.chips(),
                                one.victims().stream().map(PodRef::name).collect(joining(" ")))
                        .strip())
                .toList();
    }

    List<String> planAfter(int seconds) {
        now = now.plusSeconds(seconds);
        return plan();
    }

    private NodeDevices node(String name) {
        TestNode node = TestNode.of(chips.get(name), "910B4")
                .named(name)
                .on(TestNode.V1_37)
                .lending(IntStream.generate(() -> 25).limit(chips.get(name)).toArray());
        plan.reservations().stream()
                .filter(one -> one.node().equals(name))
                .forEach(one -> one.chips().forEach(node::reserving));
        pods.values().stream()
                .filter(pod -> name.equals(pod.pod.getSpec().getNodeName()))
                .forEach(pod -> {
                    for (String device : pod.devices) {
                        String[] parts = device.split(":", 2);
                        node.usedBy(
                                parts[0],
                                parts.length == 1 ? Map.of() : Map.of("cores", Long.valueOf(parts[1])),
                                pod.name);
                    }
                });
        return node.build();
    }

    private static String askFor(String[] devices) {
        if (devices[0].startsWith("vnpu")) {
            return vnpu(devices[0].replaceAll("^vnpu-\\d+-|-\\d+$", "").replace('-', '_'));
        }
        if (devices[0].startsWith("spare")) {
            return SPARE;
        }
        return devices[0].startsWith("card")
                ? cards(devices.length)
                : share(Integer.parseInt(devices[0].split(":", 2)[1]));
    }

    /** A Job's pod, unless it is given a controller. */
    final class TestPod {
        final Pod pod;
        private final String name;
        private final String ask;
        private final List<String> devices;

        private TestPod(String name, String ask, List<String> devices) {
            this.name = name;
            this.ask = ask;
            this.devices = devices;
            pod = TestClaims.pod(name, "", "restartPolicy: Never", TestClaims.UNSCHEDULABLE);
            if (ask.isEmpty()) {
                pod.getSpec().getResourceClaims().clear();
            }
            age(3600);
        }

        TestPod priority(int priority) {
            pod.getSpec().setPriority(priority);
            return this;
        }

        TestPod age(int seconds) {
            pod.getMetadata().setCreationTimestamp(now.minusSeconds(seconds).toString());
            return this;
        }

        TestPod cpu(int cpus) {
            return spec("containers: [{name: main, resources: {requests: {cpu: %d}}}]".formatted(cpus));
        }

        TestPod spec(String fields) {
            ObjectNode merged = TestClaims.YAML.convertValue(pod.getSpec(), ObjectNode.class);
            merged.setAll((ObjectNode) StrictReader.parse(("{" + fields + "}").getBytes(StandardCharsets.UTF_8)));
            pod.setSpec(TestClaims.YAML.convertValue(merged, PodSpec.class));
            return this;
        }

        TestPod labelled(String key, String value) {
            pod.getMetadata().getLabels().put(key, value);
            return this;
        }

        TestPod annotated(String key, String value) {
            pod.getMetadata().getAnnotations().put(key, value);
            return this;
        }

        TestPod inGang(String gang) {
            return annotated("scheduling.k8s.io/group-name", gang);
        }

        TestPod of(String kind, String controller) {
            pod.getMetadata()
                    .setOwnerReferences(
                            List.of(new OwnerReference("apps/v1", true, true, kind, controller, controller)));
            return spec("restartPolicy: Always");
        }

        TestPod refusedWith(String message) {
            pod.getStatus().getConditions().get(0).setMessage(message);
            return this;
        }

        TestPod terminating() {
            pod.getMetadata().setDeletionTimestamp(now.plusSeconds(30).toString());
            return this;
        }

        private PodInfo info() {
            return PodInfo.of(pod).orElseThrow();
        }

        private ResourceClaim claim() {
            ResourceClaim claim = TestClaims.claim(name, ask);
            claim.getMetadata().setOwnerReferences(List.of(new OwnerReference("v1", true, true, "Pod", name, name)));
            return claim;
        }

        private Waiter waiter() {
            PodDemand demand = TestClaims.demand(pod, claim(), TestClaims.RESOLVER);
            return Waiter.of(info(), demand.demand(), demand.nodes(), TestClaims.RESOLVER);
        }
    }
}
