package io.ascenddra.cli.connection;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the process is given, apart from its flags.
 *
 * @param serviceAccount where the kubelet mounts a pod's token
 */
public record Environment(Map<String, String> variables, Path serviceAccount) {
    public static Environment ofProcess() {
        return new Environment(System.getenv(), Path.of("/var/run/secrets/kubernetes.io/serviceaccount"));
    }

    /** The first of these variables that is not empty. */
    Optional<String> get(String... names) {
        return Stream.of(names)
                .map(name -> variables.getOrDefault(name, ""))
                .filter(value -> !value.isEmpty())
                .findFirst();
    }
}
