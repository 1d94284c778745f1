package io.ascenddra.cli.why;

import static java.util.Comparator.comparingInt;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.placement.AllocatorProfile;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuRequest;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.selector.CostBudget;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Finds what an unscheduled pod lacks, by simulating its placement on each node that it may use. */
final class UnschedulableExplainer {
    private final ClusterSnapshot cluster;
    private final PlacementSimulator simulator;
    private final String schedulerMessage;

    private UnschedulableExplainer(ClusterSnapshot cluster, String scheduler, String schedulerMessage) {
        this.cluster = cluster;
        this.schedulerMessage = schedulerMessage;
        simulator = new PlacementSimulator(
                cluster.resolver().matcher(), AllocatorProfile.of(scheduler, cluster.features()));
    }

    static Answer explain(PodDemand pod, ClusterSnapshot cluster, String schedulerMessage) {
        return new UnschedulableExplainer(cluster, pod.pod().scheduler(), schedulerMessage).explain(pod);
    }

    private Answer explain(PodDemand pod) {
        Set<String> classes = new TreeSet<>(cluster.resolver().classes().keySet());
        for (Alternative alternative : pod.demand().alternatives()) {
            if (!classes.contains(alternative.deviceClass())) {
                return Answer.waits(
                        "Its DeviceClass %s does not exist.".formatted(alternative.deviceClass()),
                        classes.contains("ascend-npu")
                                ? "Use one of: %s.".formatted(String.join(", ", classes))
                                : "ascend-dra is not installed; install its chart.");
            }
        }
        Demand demand = pod.demand().mapRequests(request -> request.filter(Alternative::takesNpus));
        if (demand.requests().isEmpty()) {
            return Answer.waits("It needs no NPU that it does not have yet. " + schedulerMessage, "");
        }
        List<NodeDevices> usable = cluster.nodes().stream()
                .filter(node -> pod.nodes().includes(node.state()))
                .toList();
        Answer answer = among(usable, demand);
        if (firstFit(usable, demand).isPresent()) {
            return answer;
        }
        boolean othersServe = usable.stream().anyMatch(node -> node.state().serving());
        return cluster.stopped().stream()
                .filter(node -> pod.nodes().includes(node) && mightFit(demand, node))
                .findFirst()
                .map(node -> Answer.stopped(node, othersServe ? " No other node has room. " + answer.cause() : ""))
                .orElse(answer);
    }

    /** A plugin that cannot start does not report its chips. */
    private boolean mightFit(Demand demand, NodeState stopped) {
        return cluster.nodes().stream()
                .filter(node -> node.name().equals(stopped.name()))
                .allMatch(node -> place(demand, cluster.idle(node)) instanceof Placement.Fits);
    }

    private Answer among(List<NodeDevices> nodes, Demand demand) {
        if (cluster.nodes().isEmpty()) {
            return Answer.waits("No node offers an NPU.", "Run kubectl npu doctor.");
        }

        if (nodes.isEmpty()) {
            return Answer.waits(
                    "It may use 0 of the %d nodes with NPUs."
                            .formatted(cluster.nodes().size()),
                    "Check its nodeSelector, affinity, tolerations and requests for CPU and memory, and whether the nodes are cordoned.");
        }

        if (nodes.stream()
                .anyMatch(node -> place(demand, node).equals(new Placement.Unfit(Placement.Reason.SELECTOR_FAILS)))) {
            return Answer.waits(
                    "One of its selectors reads an attribute or a capacity that a device lacks. " + schedulerMessage,
                    "Check the name, or test for it with has() first.");
        }
        Demand unconstrained = new Demand(demand.requests(), List.of());
        return firstFit(nodes, demand)
                .map(node -> Answer.waits(
                        "%s has enough free NPUs. %s".formatted(node, schedulerMessage),
                        "If that lasts, run kubectl npu doctor."))
                .or(() -> firstFit(nodes, unconstrained)
                        .map(node -> Answer.waits(
                                "%s has enough free NPUs, but no set that meets the claim's constraints."
                                        .formatted(node),
                                "Loosen the constraints, or wait for a matching set.")))
                .or(() -> demand.requests().stream()
                        .filter(request -> firstFit(nodes, alone(request)).isEmpty())
                        .findFirst()
                        // The last alternative is the least that its author would accept.
                        .map(request -> new RequestShortage(
                                        request.alternatives()
                                                .get(request.alternatives().size() - 1),
                                        nodes,
                                        cluster,
                                        simulator)
                                .answer()))
                .orElseGet(() -> fitOnlyApart(nodes, demand));
    }

    private Answer fitOnlyApart(List<NodeDevices> nodes, Demand demand) {
        NodeDevices nearest = Collections.max(nodes, comparingInt(node -> requestsThatFit(demand, node)));
        return Answer.waits(
                "Its %d requests must fit one node; the nearest is %s, with room for %d of them."
                        .formatted(demand.requests().size(), nearest.name(), requestsThatFit(demand, nearest)),
                "Wait for other pods to end, or split it into several pods.");
    }

    private int requestsThatFit(Demand demand, NodeDevices node) {
        Demand fitting = Demand.NONE;
        for (NpuRequest request : demand.requests()) {
            Demand more = fitting.plus(alone(request));
            fitting = place(more, node) instanceof Placement.Fits ? more : fitting;
        }
        return fitting.requests().size();
    }

    private Optional<String> firstFit(List<NodeDevices> nodes, Demand demand) {
        return nodes.stream()
                .filter(node -> place(demand, node) instanceof Placement.Fits)
                .map(NodeDevices::name)
                .findFirst();
    }

    private Placement place(Demand demand, NodeDevices node) {
        return simulator.place(demand, node, DeviceOrder.SCHEDULER, CostBudget.untimed());
    }

    private static Demand alone(NpuRequest request) {
        return new Demand(List.of(request), List.of());
    }
}
