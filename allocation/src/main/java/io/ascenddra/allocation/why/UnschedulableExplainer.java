package io.ascenddra.allocation.why;

import static java.util.Comparator.comparingInt;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.placement.AllocatorProfile;
import io.ascenddra.allocation.placement.DeviceOrder;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.placement.PlacementSimulator;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuRequest;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.request.PodRef;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Finds what an unscheduled pod lacks, by simulating its placement on each node that it may use. */
final class UnschedulableExplainer {
    private static final Pattern PLUGIN_LABEL =
            Pattern.compile("node[.]kubernetes[.]io/npu[.]chip[.]name|huawei[.]com/driver[.]version|servertype");

    private final ClusterState cluster;
    private final Audience audience;
    private final PodDemand pod;
    private final Demand npus;
    private final List<NodeDevices> usable;
    private final PlacementSimulator simulator;
    private final String schedulerMessage;

    UnschedulableExplainer(ClusterState cluster, Audience audience, PodDemand pod, String schedulerMessage) {
        this.cluster = cluster;
        this.audience = audience;
        this.pod = pod;
        this.schedulerMessage = schedulerMessage;
        npus = pod.demand().mapRequests(request -> request.filter(Alternative::takesNpus));
        usable = cluster.nodes().stream()
                .filter(node -> pod.nodes().includes(node.state()))
                .toList();
        simulator = new PlacementSimulator(
                cluster.resolver().matcher(), AllocatorProfile.of(pod.pod().scheduler(), cluster.features()));
    }

    boolean fits() {
        return firstFit(usable, npus).isPresent();
    }

    /** Whether it would fit on the node of one of these pods once they had ended. */
    boolean fitsWithout(Predicate<PodRef> gone) {
        Predicate<AllocatedDevice> kept = device -> device.pods().stream().noneMatch(gone);
        return usable.stream()
                .filter(node -> !node.state().allocations().stream().allMatch(kept))
                .anyMatch(node -> place(npus, node.retaining(kept)) instanceof Placement.Fits);
    }

    Answer explain() {
        Set<String> classes = new TreeSet<>(cluster.resolver().classes().keySet());
        for (Alternative alternative : pod.demand().alternatives()) {
            if (!classes.contains(alternative.deviceClass())) {
                if (alternative.deviceClass().equals("ascend-spare") && classes.contains("ascend-npu")) {
                    return SpareShortage.LENDING_IS_OFF;
                }
                return Answer.waits(
                        "Its DeviceClass %s does not exist.".formatted(alternative.deviceClass()),
                        classes.contains("ascend-npu")
                                ? "Use one of: %s.".formatted(String.join(", ", classes))
                                : "ascend-dra is not installed; install its chart.");
            }
        }
        if (npus.requests().isEmpty()) {
            return Answer.waits("It needs no NPU that it does not have yet. " + schedulerMessage, "");
        }
        Answer answer = usable.isEmpty() && !cluster.nodes().isEmpty() ? noUsableNode() : among(usable, npus);
        if (fits()) {
            return answer;
        }
        boolean othersServe = usable.stream().anyMatch(node -> node.state().serving());
        return cluster.stopped().stream()
                .filter(node -> pod.nodes().includes(node) && mightFit(npus, node))
                .findFirst()
                .map(node -> audience.stopped(node, othersServe ? " No other node has room. " + answer.cause() : ""))
                .orElse(answer);
    }

    /** A plugin that cannot start does not report its chips. */
    private boolean mightFit(Demand demand, NodeState stopped) {
        return cluster.nodes().stream()
                .filter(node -> node.name().equals(stopped.name()))
                .allMatch(node -> place(demand, cluster.idle(node)) instanceof Placement.Fits);
    }

    private Answer noUsableNode() {
        String cause = "It may use 0 of the %d nodes with NPUs"
                .formatted(cluster.nodes().size());
        return new TreeMap<>(pod.nodes().labels())
                .entrySet().stream()
                        .filter(label -> cluster.nodes().stream()
                                .noneMatch(
                                        node -> node.state().labels().entrySet().contains(label)))
                        .findFirst()
                        .map(label -> Answer.waits(
                                "%s: none has the label %s of its nodeSelector.".formatted(cause, label),
                                PLUGIN_LABEL.matcher(label.getKey()).matches()
                                        ? "Huawei's device plugin wrote that label, and this driver does not. Remove it, and select nodes by npu.ascend-dra.io/model, or name the model in a resource such as huawei.com/Ascend910B4 or in a claim's selector."
                                        : "Correct the nodeSelector, or have the nodes labelled."))
                        .orElseGet(
                                () -> Answer.waits(
                                        cause + ".",
                                        "Check its nodeSelector, affinity, tolerations and requests for CPU and memory, and whether the nodes are cordoned."));
    }

    private Answer among(List<NodeDevices> nodes, Demand demand) {
        if (nodes.isEmpty()) {
            return Answer.waits("No node offers an NPU.", "Run kubectl npu doctor.");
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
                .or(() -> nodes.stream()
                        .flatMap(node -> brokenLinkInTheWay(node, demand).stream())
                        .findFirst())
                .or(
                        () -> firstFit(nodes, unconstrained)
                                .map(
                                        node -> Answer.waits(
                                                "%s has enough free NPUs, but no set that meets the claim's constraints."
                                                        .formatted(node),
                                                fitsIdle(nodes, demand)
                                                        ? "Loosen the constraints, or wait for a matching set."
                                                        : "Waiting will not help, since no node has such a set; loosen the constraints.")))
                .or(() -> demand.requests().stream()
                        .filter(request -> firstFit(nodes, alone(request)).isEmpty())
                        .findFirst()
                        // The last alternative is the least that its author would accept.
                        .map(request -> shortage(
                                request.alternatives()
                                        .get(request.alternatives().size() - 1),
                                nodes,
                                demand)))
                .orElseGet(() -> fitOnlyApart(nodes, demand));
    }

    private Optional<Answer> brokenLinkInTheWay(NodeDevices node, Demand demand) {
        if (node.chipsWithBrokenLinks().isEmpty()
                || !(simulator.placeIgnoringLinks(
                                demand,
                                node,
                                DeviceOrder.SCHEDULER,
                                cluster.budgets().get())
                        instanceof Placement.Fits fits)) {
            return Optional.empty();
        }
        return node.chipsWithBrokenLinks().stream()
                .filter(chip -> fits.chips().contains(chip.index()))
                .findFirst()
                .map(chip -> Answer.waits(
                        "%s has enough free NPUs, but chip %d serves only pods with one chip, because %s."
                                .formatted(node.name(), chip.index(), chip.brokenLink()),
                        "Ask for fewer chips, wait for others to be free, or have the link repaired."));
    }

    /** Translation asks for a whole server with one request for each card, which only their sum describes. */
    private Answer shortage(Alternative unmet, List<NodeDevices> nodes, Demand demand) {
        RequestShortage shortage = new RequestShortage(unmet, nodes, cluster, simulator);
        if (unmet.borrows()) {
            return new SpareShortage(unmet, nodes, cluster).answer().orElseGet(shortage::answer);
        }
        boolean singleCards =
                demand.requests().size() > 1 && demand.alternatives().stream().allMatch(one -> one.cards() == 1);
        if (!singleCards || !fitsIdle(nodes, demand)) {
            return shortage.answer();
        }
        NodeDevices nearest = Collections.max(nodes, comparingInt(node -> requestsThatFit(demand, node)));
        return Answer.waits(
                "It needs %d cards; the most free on one node is %d, on %s%s."
                        .formatted(
                                demand.requests().size(),
                                requestsThatFit(demand, nearest),
                                nearest.name(),
                                shortage.obstacles()),
                "Wait for other pods to end, or add a node.");
    }

    private Answer fitOnlyApart(List<NodeDevices> nodes, Demand demand) {
        NodeDevices nearest = Collections.max(nodes, comparingInt(node -> requestsThatFit(demand, node)));
        return Answer.waits(
                "Its %d requests must fit one node; the nearest is %s, with room for %d of them."
                        .formatted(demand.requests().size(), nearest.name(), requestsThatFit(demand, nearest)),
                fitsIdle(nodes, demand)
                        ? "Wait for other pods to end, or split it into several pods."
                        : "Waiting will not help, since no node is that large; split it into several pods.");
    }

    private int requestsThatFit(Demand demand, NodeDevices node) {
        Demand fitting = Demand.NONE;
        for (NpuRequest request : demand.requests()) {
            Demand more = fitting.plus(alone(request));
            fitting = place(more, node) instanceof Placement.Fits ? more : fitting;
        }
        return fitting.requests().size();
    }

    private boolean fitsIdle(List<NodeDevices> nodes, Demand demand) {
        return nodes.stream().anyMatch(node -> place(demand, cluster.idle(node)) instanceof Placement.Fits);
    }

    private Optional<String> firstFit(List<NodeDevices> nodes, Demand demand) {
        return nodes.stream()
                .filter(node -> place(demand, node) instanceof Placement.Fits)
                .map(NodeDevices::name)
                .findFirst();
    }

    private Placement place(Demand demand, NodeDevices node) {
        return simulator.place(
                demand, node, DeviceOrder.SCHEDULER, cluster.budgets().get());
    }

    private static Demand alone(NpuRequest request) {
        return new Demand(List.of(request), List.of());
    }
}
