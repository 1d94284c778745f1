package io.ascenddra.cli;

import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.cluster.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * Implements kubectl's shell completion. It prints one candidate per line, then whether the shell may add file names.
 */
@Command(name = "__complete", hidden = true)
final class Complete implements Runnable {
    private static final Set<String> BEFORE_A_FILE = Set.of("-f", "--filename", "--kubeconfig", "--settings");
    private static final Map<String, String> BEFORE_A_NAME =
            Map.of("why", "pods", "top", "nodes", "--smoke", "nodes", "-n", "namespaces", "--namespace", "namespaces");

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

    private List<String> names(String resource) {
        // Syntax completion also parses the typed flags, which select the cluster and the namespace.
        syntax("");
        try {
            return cluster.kubectl()
                    .run("get", resource, "--output=name")
                    .lines()
                    .map(line -> line.substring(line.indexOf('/') + 1))
                    .toList();
        } catch (RefusedException e) {
            return List.of();
        }
    }
}
