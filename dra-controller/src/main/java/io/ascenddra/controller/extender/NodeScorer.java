package io.ascenddra.controller.extender;

import static java.util.stream.Collectors.groupingBy;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.placement.AllocatorProfile;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.allocation.selector.CostBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Ranks the nodes that a scheduler proposes for a pod.
 *
 * <p>A scheduler asks about the next pod before any claim shows where the last one went, and Volcano asks about a whole
 * gang before it binds one pod. So each pod is assumed to be on its best node until its claims are allocated.
 */
public final class NodeScorer {
    private static final Duration ASSUMPTION_LIFE = Duration.ofSeconds(5);
    private static final int MAX_ASSUMPTIONS = 1000;

    private final RequestResolver resolver;
    private final Function<String, Optional<NodeDevices>> nodes;
    private final BiFunction<String, String, Optional<NpuClaim>> claims;
    private final Deque<Assumption> assumptions = new ArrayDeque<>();

    private record Assumption(PodRef pod, List<String> claims, NodeScore score, Instant until) {}

    /** {@code claims} finds one by its namespace and name. */
    public NodeScorer(
            RequestResolver resolver,
            Function<String, Optional<NodeDevices>> nodes,
            BiFunction<String, String, Optional<NpuClaim>> claims) {
        this.resolver = resolver;
        this.nodes = nodes;
        this.claims = claims;
    }

    /** False while the scheduler has seen a new claim that this process has not. */
    boolean knowsClaimsOf(PendingPod pod) {
        return claimsOf(pod.ref(), pod.claims()).size() == pod.claims().size();
    }

    /** The best first. Empty if the pod needs no NPU. */
    synchronized List<String> rank(PendingPod pod, List<String> proposed, Instant now) {
        CostBudget budget = new CostBudget();
        Demand demand =
                resolver.resolve(pod, claimsOf(pod.ref(), pod.claims()), budget).demand();
        if (demand.alternatives().stream().noneMatch(Alternative::takesNpus)) {
            return List.of();
        }
        assumptions.removeIf(
                assumed -> now.isAfter(assumed.until()) || assumed.pod().equals(pod.ref()) || isAllocated(assumed));
        Map<String, List<NodeScore>> assumed =
                assumptions.stream().map(Assumption::score).collect(groupingBy(NodeScore::node));
        List<NodeScore> scores = proposed.stream()
                .flatMap(name -> nodes.apply(name).stream())
                .map(node -> with(assumed.getOrDefault(node.name(), List.of()), node))
                .map(node -> NodeScore.of(
                        node,
                        new PlacementSimulator(
                                        resolver.matcher(),
                                        AllocatorProfile.of(
                                                pod.scheduler(), node.layout().features()))
                                .place(demand, node, DeviceOrder.SCHEDULER, budget)))
                .sorted(NodeScore.bestFirst(pod.packing()))
                .toList();
        if (!scores.isEmpty() && assumptions.size() < MAX_ASSUMPTIONS) {
            assumptions.add(new Assumption(pod.ref(), pod.claims(), scores.get(0), now.plus(ASSUMPTION_LIFE)));
        }
        return scores.stream().map(NodeScore::node).toList();
    }

    private static NodeDevices with(List<NodeScore> assumed, NodeDevices node) {
        NodeDevices result = node;
        for (NodeScore score : assumed) {
            for (Placement.Assignment assignment : score.added()) {
                result = assignment.applyTo(result);
            }
        }
        return result;
    }

    /** A pod with only extended resources names no claim, so its assumption lasts until it expires. */
    private boolean isAllocated(Assumption assumed) {
        return !assumed.claims().isEmpty()
                && claimsOf(assumed.pod(), assumed.claims()).stream().allMatch(NpuClaim::isAllocated);
    }

    private List<NpuClaim> claimsOf(PodRef pod, List<String> names) {
        return names.stream()
                .flatMap(name -> claims.apply(pod.namespace(), name).stream())
                .toList();
    }
}
