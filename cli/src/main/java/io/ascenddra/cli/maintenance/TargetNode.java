package io.ascenddra.cli.maintenance;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import io.ascenddra.cli.cluster.Response;
import io.ascenddra.cli.output.Output;
import io.ascenddra.cli.output.Table;
import io.fabric8.kubernetes.api.model.Node;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.Stack;
import java.util.TreeSet;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The node that a maintenance command names, and the command's output. */
final class TargetNode {
    private static final int HIGHEST_CHIP = 1023;

    enum DryRun {
        NONE,
        CLIENT
    }

    /** As in kubectl, a bare {@code --dry-run} means {@code client}, and does not take the next word as its value. */
    static final class AttachedValueOnly implements IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete")
        public boolean preprocess(Stack<String> words, CommandSpec command, ArgSpec option, Map<String, Object> info) {
            if (!"=".equals(info.get("separator"))) {
                words.push("client");
            }
            return false;
        }
    }

    private final Cluster cluster;
    private final Set<String> said = new HashSet<>();

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Parameters(paramLabel = "NODE", description = "The node's name.")
    private String name;

    @Option(
            names = "--dry-run",
            arity = "0..1",
            preprocessor = AttachedValueOnly.class,
            paramLabel = "client",
            description = "Only print what would be done.")
    private DryRun dryRun = DryRun.NONE;

    TargetNode(Cluster cluster) {
        this.cluster = cluster;
    }

    String name() {
        return name.replaceFirst("^(nodes?|no)/", "");
    }

    boolean isDryRun() {
        return dryRun != DryRun.NONE;
    }

    Node read() {
        return cluster.find(Node.class, name())
                .orElseThrow(
                        () -> new RefusedException("there is no node '%s'; see kubectl get nodes".formatted(name())));
    }

    NodeReport report() {
        return cluster.find(NpuNode.class, name())
                .map(NpuNode::getStatus)
                .orElseThrow(() -> new RefusedException(
                        "node %s has no NpuNode, so the driver does not serve it; see kubectl get npunodes"
                                .formatted(name())));
    }

    /** Accepts any chip number while the plugin reports none, as during an upgrade of the host's driver. */
    void requireChips(List<Integer> chips) {
        NodeReport report = report();
        Set<Integer> known =
                new TreeSet<>(report.chips().stream().map(Chip::index).toList());
        Optional.ofNullable(report.resets()).ifPresent(resets -> resets.groups().forEach(known::addAll));
        for (int chip : chips) {
            if (known.isEmpty() ? chip < 0 || chip > HIGHEST_CHIP : !known.contains(chip)) {
                throw new RefusedException("node %s has no chip %d; its chips are %s".formatted(name(), chip, known));
            }
        }
    }

    /** Merges the fields into the Node's metadata. A null value removes its key. */
    Response patch(Map<String, Object> metadata) {
        return isDryRun()
                ? new Response(200, "")
                : cluster.server()
                        .send(
                                "PATCH",
                                cluster.path(Node.class, name(), Query.ALL_NAMESPACES),
                                Output.json(Map.of("metadata", metadata)));
    }

    /** Prints each line once, however often a command that polls comes to it. */
    void say(String line) {
        if (said.add(line)) {
            command.commandLine().getOut().println(Table.plain(line) + (isDryRun() ? " (dry run)" : ""));
            command.commandLine().getOut().flush();
        }
    }

    void warn(String line) {
        if (said.add(line)) {
            command.commandLine().getErr().println("Warning: " + Table.plain(line));
        }
    }
}
