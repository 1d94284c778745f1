package io.ascenddra.cli.cluster;

import static picocli.CommandLine.ScopeType.INHERIT;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** kubectl's own flags. They are passed on to it, so each means exactly what it does there. */
public final class KubectlFlags {
    @Option(
            names = {"-n", "--namespace"},
            scope = INHERIT,
            paramLabel = "NAME",
            description = "The namespace.")
    private @Nullable String namespace;

    @Option(names = "--context", scope = INHERIT, paramLabel = "NAME", description = "The kubeconfig context.")
    private @Nullable String context;

    @Option(names = "--kubeconfig", scope = INHERIT, paramLabel = "FILE", description = "The kubeconfig file.")
    private @Nullable String kubeconfig;

    @Option(
            names = {"-s", "--server"},
            scope = INHERIT,
            hidden = true)
    private @Nullable String server;

    @Option(names = "--cluster", scope = INHERIT, hidden = true)
    private @Nullable String cluster;

    @Option(names = "--user", scope = INHERIT, hidden = true)
    private @Nullable String user;

    @Option(names = "--token", scope = INHERIT, hidden = true)
    private @Nullable String token;

    @Option(names = "--as", scope = INHERIT, hidden = true)
    private @Nullable String as;

    @Option(names = "--as-group", scope = INHERIT, hidden = true)
    private List<String> asGroups = List.of();

    @Option(names = "--request-timeout", scope = INHERIT, hidden = true)
    private String requestTimeout = "1m";

    @Option(names = "--certificate-authority", scope = INHERIT, hidden = true)
    private @Nullable String certificateAuthority;

    @Option(names = "--client-certificate", scope = INHERIT, hidden = true)
    private @Nullable String clientCertificate;

    @Option(names = "--client-key", scope = INHERIT, hidden = true)
    private @Nullable String clientKey;

    @Option(names = "--tls-server-name", scope = INHERIT, hidden = true)
    private @Nullable String tlsServerName;

    @Option(names = "--insecure-skip-tls-verify", scope = INHERIT, hidden = true)
    private @Nullable Boolean insecure;

    /** The namespace on the command line. The kubeconfig's namespace is ignored. */
    public Optional<String> namespace() {
        return Optional.ofNullable(namespace);
    }

    List<String> arguments() {
        return Stream.of(
                        flag("namespace", namespace),
                        flag("context", context),
                        flag("kubeconfig", kubeconfig),
                        flag("server", server),
                        flag("cluster", cluster),
                        flag("user", user),
                        flag("token", token),
                        flag("as", as),
                        asGroups.stream().flatMap(group -> flag("as-group", group)),
                        flag("request-timeout", requestTimeout),
                        flag("certificate-authority", certificateAuthority),
                        flag("client-certificate", clientCertificate),
                        flag("client-key", clientKey),
                        flag("tls-server-name", tlsServerName),
                        flag("insecure-skip-tls-verify", insecure))
                .flatMap(Function.identity())
                .toList();
    }

    private static Stream<String> flag(String name, @Nullable Object value) {
        return Stream.ofNullable(value).map(given -> "--" + name + "=" + given);
    }
}
