package io.ascenddra.cli;

import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

/**
 * Implements kubectl's shell completion. It prints one candidate per line, then whether the shell may add file names.
 */
@Command(name = "__complete", hidden = true)
final class Complete implements Runnable {
    private static final Set<String> BEFORE_A_FILE =
            Set.of("-f", "--filename", "--file", "--report", "--kubeconfig", "--settings");
    private static final Map<String, Class<? extends HasMetadata>> BEFORE_A_NAME = Map.ofEntries(
            Map.entry("why", Pod.class),
            Map.entry("support-bundle", Node.class),
            Map.entry("top", Node.class),
            Map.entry("--smoke", Node.class),
            Map.entry("-n", Namespace.class),
            Map.entry("--namespace", Namespace.class),
            Map.entry("cordon", Node.class),
            Map.entry("uncordon", Node.class),
            Map.entry("drain", Node.class),
            Map.entry("reset", Node.class));

    private final Cluster cluster;

    @Spec
    private CommandSpec spec;

    @Parameters
    private List<String> words = List.of("");

    Complete(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public void run() {
        String typed = words.get(words.size() - 1);
        String before = words.size() > 1 ? words.get(words.size() - 2) : "";
        List<String> candidates = BEFORE_A_NAME.containsKey(before) && !typed.startsWith("-")
                ? names(BEFORE_A_NAME.get(before))
                : syntax(typed);
        candidates.stream()
                .filter(word -> word.startsWith(typed))
                .sorted()
                .forEach(spec.commandLine().getOut()::println);
        spec.commandLine().getOut().println(BEFORE_A_FILE.contains(before) ? ":0" : ":4");
    }

    private List<String> syntax(String typed) {
        List<CharSequence> found = new ArrayList<>();
        String[] line = words.toArray(String[]::new);
        line[line.length - 1] = "";
        AutoComplete.complete(spec.root(), line, line.length - 1, 0, 0, found);
        return found.stream()
                .map(CharSequence::toString)
                .filter(word -> word.startsWith("-") == typed.startsWith("-"))
                .toList();
    }

    private List<String> names(Class<? extends HasMetadata> type) {
        // Syntax completion also parses the typed flags, which select the cluster and the namespace.
        syntax("");
        try {
            return cluster
                    .list(cluster.path(type, Query.CURRENT_NAMESPACE), Query.CURRENT_NAMESPACE, JsonNode.class)
                    .stream()
                    .map(object -> object.at("/metadata/name").asString(""))
                    .toList();
        } catch (RefusedException e) {
            return List.of();
        }
    }
}
