package io.ascenddra.cli.top;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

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
import io.ascenddra.cli.cluster.ConcurrentReads;
import io.ascenddra.cli.cluster.ControllerQueries;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.cluster.PluginApi;
import io.ascenddra.cli.output.Output;
import io.fabric8.kubernetes.api.model.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kubectl npu top}. It queries each plugin through the API server's proxy, so it needs no Prometheus. */
@Command(name = "top", description = "Shows the used and requested capacity of each node, chip and claim.")
public final class Top implements Runnable {
    private static final int READS_AT_ONCE = 32;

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
        Cluster.expect(NpuNode.class, Node.class, NodeUse.class);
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
        // This is read alone, so that the other reads share its connection.
        List<NpuNode> nodes = chosen(cluster.npuNodes());
        try (ConcurrentReads reads = new ConcurrentReads(READS_AT_ONCE)) {
            print(rows(nodes, reads));
        }
        unreachable.values().stream()
                .findFirst()
                .ifPresent(cause -> output.note(
                        "warning: only what was requested is shown for %s; usage comes from the plugin, and needs the Role %s in %s: %s"
                                .formatted(
                                        String.join(", ", unreachable.keySet()),
                                        NodeUse.READER,
                                        cluster.driverNamespace(),
                                        cause)));
    }

    private List<NodeRow> rows(List<NpuNode> nodes, ConcurrentReads reads) {
        Supplier<List<NodeInfo>> infos = reads.start(
                () -> cluster.list(Node.class).stream().map(NodeInfo::of).toList());
        Supplier<List<TaintRule>> rules = reads.start(cluster::taintRules);
        PluginApi plugins = new PluginApi(cluster.server(), cluster.driverNamespace());
        Supplier<List<ChipReservation>> reserved = reads.start(cluster::reservations);
        Optional<String> only = flags.namespace().filter(any -> !allNamespaces);
        Map<String, NodeReport> reports = reportsOf(nodes, only);
        Map<String, Supplier<NodeUse>> usage = new HashMap<>();
        reports.forEach((name, report) -> usage.put(name, reads.start(() -> usageOf(name, report, plugins))));

        List<ChipReservation> reservations = orWarn(reserved, "reservations are not shown");
        Map<String, NodeInfo> known = orWarn(infos, "chips that a node's label withholds are not marked").stream()
                .collect(toMap(NodeInfo::name, info -> info));
        List<NodeRow> rows = new ArrayList<>();
        reports.forEach((name, report) -> {
            NodeInfo info = known.getOrDefault(name, new NodeInfo(name, "", Map.of(), List.of(), Map.of(), null));
            NodeState node = NodeState.of(info, report, pod -> true, Set.of(), rules.get(), List.of());
            Supplier<NodeLayout> layout = () -> NodeLayout.of(node, settings.get(), features.get());
            rows.add(NodeRow.of(node, layout, requireNonNull(usage.get(name)).get(), reservations));
        });
        return only.map(namespace -> rows.stream()
                        .flatMap(row -> row.usedBy(namespace).stream())
                        .toList())
                .orElse(rows);
    }

    private <T> List<T> orWarn(Supplier<List<T>> read, String consequence) {
        try {
            return read.get();
        } catch (RefusedException e) {
            output.note("warning: " + consequence + ": " + e.getMessage());
            return List.of();
        }
    }

    /** By node. For one namespace, only of the nodes on which it has a claim, so that no other plugin is called. */
    private static Map<String, NodeReport> reportsOf(List<NpuNode> nodes, Optional<String> namespace) {
        Map<String, NodeReport> reports = new LinkedHashMap<>();
        for (NpuNode node : nodes) {
            NodeReport report = NodeState.isValid(node.getStatus())
                    ? node.getStatus()
                    : NodeReport.unavailable("its NpuNode is not valid; see kubectl npu doctor", "");
            if (namespace.isEmpty()
                    || report.prepared().stream().anyMatch(device -> device.belongsTo(namespace.get()))) {
                reports.put(node.getMetadata().getName(), report);
            }
        }
        return reports;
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

    private NodeUse usageOf(String node, NodeReport report, PluginApi plugins) {
        if (report.phase() == NodeReport.Phase.SERVING) {
            try {
                return plugins.read(report.pluginPod(), NodeUse.PATH, NodeUse.class);
            } catch (RefusedException e) {
                unreachable.put(node, requireNonNull(e.getMessage()));
            }
        }
        return ReportedUsage.on(report);
    }
}
