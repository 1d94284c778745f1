package io.ascenddra.cli.top;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.allocation.device.NodeLayout;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.device.TaintRule;
import io.ascenddra.allocation.top.NodeRow;
import io.ascenddra.allocation.top.ReportedUsage;
import io.ascenddra.allocation.top.TopResult;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.input.Spelling;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.query.NpuQuery;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.ControllerQueries;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.cluster.PluginApi;
import io.ascenddra.cli.output.Output;
import io.fabric8.kubernetes.api.model.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kubectl npu top}. It queries each plugin through the API server's proxy, so it needs no Prometheus. */
@Command(name = "top", description = "Shows the used and requested capacity of each node, chip and claim.")
public final class Top implements Runnable {
    private static final int PARALLELISM = 32;

    private final Cluster cluster;
    private final KubectlFlags flags;
    private final Supplier<Settings> settings;
    private final Supplier<ClusterFeatures> features;
    private final Map<String, String> unreachable = new ConcurrentSkipListMap<>();

    @Mixin
    private final Output output = new Output();

    @Parameters(paramLabel = "NODE", description = "Only these nodes.")
    private List<String> names = List.of();

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Every namespace, even with --namespace; the default for a user who may list NpuNodes.")
    private boolean allNamespaces;

    public Top(Cluster cluster, KubectlFlags flags) {
        this.cluster = cluster;
        this.flags = flags;
        settings = Suppliers.memoize(cluster::deviceSettings);
        features = Suppliers.memoize(cluster::features);
    }

    @Override
    public void run() {
        if (!allNamespaces && cluster.isForbidden(NpuNode.class)) {
            showOwnNamespace();
        } else {
            showCluster();
        }
    }

    private void showOwnNamespace() {
        TopResult result = new ControllerQueries(cluster).ask(NpuQuery.Spec.of(NpuQuery.Topic.TOP), TopResult.class);
        print(result.nodes().stream().filter(row -> isChosen(row.name())).toList());
        List<String> unmeasured =
                result.unmeasured().stream().filter(this::isChosen).toList();
        if (!unmeasured.isEmpty()) {
            output.note("warning: only what was requested is shown for %s, whose plugin did not answer"
                    .formatted(String.join(", ", unmeasured)));
        }
    }

    private boolean isChosen(String node) {
        return names.isEmpty() || names.contains(node);
    }

    private void print(List<NodeRow> rows) {
        output.print(Map.of("nodes", rows), out -> TopTable.of(rows).print(out));
    }

    private void showCluster() {
        List<NpuNode> nodes = chosen(cluster.npuNodes());
        String namespace = cluster.driverNamespace();
        PluginApi plugins = new PluginApi(cluster.server(), namespace);
        List<ChipReservation> reservations = reservations();
        List<NodeState> states = statesOf(nodes);
        List<NodeRow> rows = new ForkJoinPool(PARALLELISM)
                .submit(() -> states.parallelStream()
                        .map(node -> row(node, plugins, reservations))
                        .toList())
                .join();
        List<NodeRow> shown = flags.namespace()
                .filter(only -> !allNamespaces)
                .map(only ->
                        rows.stream().flatMap(row -> row.usedBy(only).stream()).toList())
                .orElse(rows);
        print(shown);
        unreachable.values().stream()
                .findFirst()
                .ifPresent(cause -> output.note(
                        "warning: only what was requested is shown for %s; usage comes from the plugin, and needs the Role %s in %s: %s"
                                .formatted(String.join(", ", unreachable.keySet()), NodeUse.READER, namespace, cause)));
    }

    private List<ChipReservation> reservations() {
        try {
            return cluster.reservations();
        } catch (RefusedException e) {
            output.note("warning: reservations are not shown: " + e.getMessage());
            return List.of();
        }
    }

    private List<NodeState> statesOf(List<NpuNode> nodes) {
        Map<String, NodeInfo> known = new HashMap<>();
        try {
            cluster.list(Node.class).stream().map(NodeInfo::of).forEach(node -> known.put(node.name(), node));
        } catch (RefusedException e) {
            output.note("warning: chips that a node's label withholds are not marked: " + e.getMessage());
        }
        List<TaintRule> rules = cluster.taintRules();
        return nodes.stream()
                .map(node -> {
                    String name = node.getMetadata().getName();
                    NodeReport report = NodeState.isValid(node.getStatus())
                            ? node.getStatus()
                            : NodeReport.unavailable("its NpuNode is not valid; see kubectl npu doctor", "");
                    NodeInfo info =
                            known.getOrDefault(name, new NodeInfo(name, "", Map.of(), List.of(), Map.of(), null));
                    return NodeState.of(info, report, pod -> true, Set.of(), rules, List.of());
                })
                .toList();
    }

    private List<NpuNode> chosen(List<NpuNode> all) {
        List<String> known =
                all.stream().map(node -> node.getMetadata().getName()).toList();
        if (known.isEmpty()) {
            throw new RefusedException("no node has reported its NPUs; see kubectl npu doctor");
        }
        for (String name : names) {
            if (!known.contains(name)) {
                throw new RefusedException("no plugin has reported a node '%s'; the nearest is %s"
                        .formatted(name, Spelling.nearest(name, known)));
            }
        }
        return all.stream()
                .filter(node -> isChosen(node.getMetadata().getName()))
                .toList();
    }

    private NodeRow row(NodeState node, PluginApi plugins, List<ChipReservation> reservations) {
        NodeReport report = node.report();
        Supplier<NodeLayout> layout = () -> NodeLayout.of(node, settings.get(), features.get());
        if (report.phase() == NodeReport.Phase.SERVING) {
            try {
                return NodeRow.of(
                        node, layout, plugins.read(report.pluginPod(), NodeUse.PATH, NodeUse.class), reservations);
            } catch (RefusedException e) {
                unreachable.put(node.name(), requireNonNull(e.getMessage()));
            }
        }
        return NodeRow.of(node, layout, ReportedUsage.on(report), reservations);
    }
}
