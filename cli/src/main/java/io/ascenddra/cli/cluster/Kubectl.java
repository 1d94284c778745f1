package io.ascenddra.cli.cluster;

import java.util.List;

/**
 * The CLI's only access to the cluster. Running kubectl supports every kind of kubeconfig, login and proxy. A failure
 * is a {@code RefusedException} with kubectl's message.
 */
public interface Kubectl {
    /** Runs kubectl with this standard input, and returns its standard output. */
    String feed(String input, List<String> arguments);

    default String run(String... arguments) {
        return feed("", List.of(arguments));
    }
}
