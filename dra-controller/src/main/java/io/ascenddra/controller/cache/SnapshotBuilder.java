package io.ascenddra.controller.cache;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Informers;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The objects that decide what is on offer, kept current by watches. */
public final class SnapshotBuilder {
    private static final Taint CORDON = new Taint("NoSchedule", "node.kubernetes.io/unschedulable", null, null);

    private final SelectorEvaluator selectors;
    private final SharedIndexInformer<NpuNode> npuNodes;
    private final SharedIndexInformer<Node> nodes;
    private final SharedIndexInformer<DeviceClass> classes;
    private final SharedIndexInformer<ResourceClaim> claims;
    private final SharedIndexInformer<Pod> unscheduledPods;
    private final SharedIndexInformer<Pod> pluginPods;
    private Set<String> allocatedClaims = Set.of();
    private Instant lastAllocation = Instant.EPOCH;

    private SnapshotBuilder(
            KubernetesClient client,
            String namespace,
            ClusterCache inventory,
            SelectorEvaluator selectors,
            ControlLoop wakeup) {
        this.selectors = selectors;
        npuNodes = inventory.npuNodes;
        nodes = Informers.start(
                client.nodes(),
                node -> Optional.ofNullable(node.getStatus()).ifPresent(status -> status.setImages(List.of())),
                (node, gone) -> wakeup.signal());
        classes = inventory.classes;
        claims = inventory.claims;
        unscheduledPods =
                Informers.start(client.pods().inAnyNamespace().withField("spec.nodeName", ""), (pod, gone) -> {
                    if (!pod.getSpec().getResourceClaims().isEmpty()) {
                        wakeup.signal();
                    }
                });
        pluginPods = Informers.start(
                client.pods().inNamespace(namespace).withLabel("app.kubernetes.io/component", "kubelet-plugin"),
                SnapshotBuilder::keepReadiness,
                (pod, gone) -> wakeup.signal());
    }

    /** Returns once every watch has its first list. */
    public static SnapshotBuilder start(
            KubernetesClient client,
            String namespace,
            ClusterCache inventory,
            SelectorEvaluator selectors,
            ControlLoop wakeup) {
        return new SnapshotBuilder(client, namespace, inventory, selectors, wakeup);
    }

    /** The names of the DeviceClasses that can select this driver's devices. */
    public List<String> ourClasses() {
        return classes.getStore().list().stream()
                .filter(type -> !selectors
                        .typesAcceptedBy(
                                SelectorEvaluator.expressions(type.getSpec().getSelectors()))
                        .isEmpty())
                .map(type -> type.getMetadata().getName())
                .sorted()
                .toList();
    }

    public Optional<ResourceClaim> claim(String uid) {
        return claims.getStore().list().stream()
                .filter(claim -> uid.equals(claim.getMetadata().getUid()) && Claims.isAllocated(claim))
                .findAny();
    }

    public ClusterSnapshot snapshot() {
        // Pods first: one that is bound between the two reads then shows as allocated instead of vanishing.
        List<Pod> pods = unscheduledPods.getStore().list();
        Map<String, ResourceClaim> claimsByKey =
                claims.getStore().list().stream().collect(toMap(Claims::key, claim -> claim, (one, other) -> other));
        Demand demand = new Demand(selectors, claimsByKey, classes.getStore()::getByKey);
        List<PendingPod> waiting = pods.stream()
                .flatMap(pod -> demand.of(pod).map(found -> Map.entry(pod, found)).stream())
                .sorted(Map.Entry.comparingByKey(
                        comparing((Pod pod) -> pod.getMetadata().getCreationTimestamp())
                                .thenComparing(Claims::key)))
                .map(Map.Entry::getValue)
                .toList();
        return new ClusterSnapshot(nodeStates(allocations(claimsByKey.values())), waiting, lastAllocation);
    }

    private Map<String, Set<AllocatedDevice>> allocations(Collection<ResourceClaim> all) {
        Map<String, Set<AllocatedDevice>> byNode = new HashMap<>();
        Set<String> allocated = new HashSet<>();
        for (ResourceClaim claim : all) {
            Claims.node(claim).ifPresent(node -> {
                allocated.add(claim.getMetadata().getUid());
                byNode.computeIfAbsent(node, name -> new HashSet<>()).addAll(AllocatedDevice.of(claim));
            });
        }
        if (!allocatedClaims.containsAll(allocated)) {
            lastAllocation = Instant.now();
        }
        allocatedClaims = allocated;
        return byNode;
    }

    private List<NodeState> nodeStates(Map<String, Set<AllocatedDevice>> allocations) {
        Set<String> readyPlugins = pluginPods.getStore().list().stream()
                .filter(Readiness::isPodReady)
                .map(pod -> pod.getMetadata().getName())
                .collect(toSet());
        List<NodeState> states = new ArrayList<>();
        for (NpuNode npuNode : npuNodes.getStore().list()) {
            String name = npuNode.getMetadata().getName();
            Node node = nodes.getStore().getByKey(name);
            NodeReport report = npuNode.getStatus();
            if (node != null) {
                boolean serving = report.phase() == NodeReport.Phase.SERVING
                        && (report.pluginPod() == null || readyPlugins.contains(report.pluginPod()));
                states.add(new NodeState(
                        name,
                        node.getMetadata().getUid(),
                        node.getMetadata().getLabels(),
                        taints(node),
                        serving,
                        report,
                        allocations.getOrDefault(name, Set.of())));
            }
        }
        return states;
    }

    private static void keepReadiness(Pod pod) {
        pod.setSpec(null);
        pod.getStatus().setContainerStatuses(List.of());
    }

    private static List<Taint> taints(Node node) {
        if (node.getSpec() == null) {
            return List.of();
        }
        List<Taint> taints = node.getSpec().getTaints();
        return Boolean.TRUE.equals(node.getSpec().getUnschedulable())
                ? Stream.concat(taints.stream(), Stream.of(CORDON)).toList()
                : taints;
    }
}
