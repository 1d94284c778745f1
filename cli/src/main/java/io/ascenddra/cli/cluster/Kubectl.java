package io.ascenddra.cli.cluster;

import java.util.List;

/**
 * The one way to the cluster. Going through kubectl itself keeps every kind of kubeconfig, login and proxy working.
 * A failure is a {@code RefusedException} with kubectl's message.
 */
public interface Kubectl {
    /** Returns the output. */
    String feed(String input, List<String> arguments);

    default String run(String... arguments) {
        return feed("", List.of(arguments));
    }
}
