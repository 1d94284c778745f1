package io.ascenddra.cli.cluster;

import static picocli.CommandLine.ScopeType.INHERIT;

import io.ascenddra.api.RefusedException;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** kubectl's own flags. Most override the kubeconfig's field of the same name. */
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

    @Option(names = "--as-uid", scope = INHERIT, hidden = true)
    private @Nullable String asUid;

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
        return given(namespace);
    }

    public Optional<String> kubeconfig() {
        return given(kubeconfig);
    }

    public Optional<String> context() {
        return given(context);
    }

    /** For each request. Zero is no limit. */
    public Duration requestTimeout() {
        return duration("--request-timeout", requestTimeout);
    }

    /** Parses the value of a flag as kubectl does. */
    public static Duration duration(String flag, String value) {
        try {
            String text = value.matches("[0-9]+") ? value + "s" : value;
            if (text.matches("([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+")) {
                return io.fabric8.kubernetes.api.model.Duration.parse(text).getDuration();
            }
            throw new ParseException(text, 0);
        } catch (ParseException e) {
            throw new RefusedException(
                    "%s is '%s'; write a duration such as 30s or 2m, or 0 for no limit".formatted(flag, value));
        }
    }

    /** The fields of the kubeconfig's context that the flags set. */
    public ObjectNode contextFields() {
        ObjectNode fields = JsonNodeFactory.instance.objectNode();
        given(namespace).ifPresent(value -> fields.put("namespace", value));
        given(cluster).ifPresent(value -> fields.put("cluster", value));
        given(user).ifPresent(value -> fields.put("user", value));
        return fields;
    }

    /** The fields of the kubeconfig's cluster that the flags set. An empty one removes the kubeconfig's. */
    public ObjectNode clusterFields() {
        ObjectNode fields = JsonNodeFactory.instance.objectNode();
        given(server).ifPresent(value -> fields.put("server", value).put("tls-server-name", ""));
        given(tlsServerName).ifPresent(value -> fields.put("tls-server-name", value));
        given(certificateAuthority)
                .ifPresent(file -> fields.put("certificate-authority", file)
                        .put("certificate-authority-data", "")
                        .put("insecure-skip-tls-verify", false));
        if (Boolean.TRUE.equals(insecure)) {
            fields.put("insecure-skip-tls-verify", true);
        }
        return fields;
    }

    /** The same, of the kubeconfig's user. */
    public ObjectNode userFields() {
        ObjectNode fields = JsonNodeFactory.instance.objectNode();
        given(token).ifPresent(value -> fields.put("token", value).put("tokenFile", ""));
        given(clientCertificate)
                .ifPresent(file -> fields.put("client-certificate", file).put("client-certificate-data", ""));
        given(clientKey).ifPresent(file -> fields.put("client-key", file).put("client-key-data", ""));
        given(as).ifPresent(value -> fields.put("as", value));
        given(asUid).ifPresent(value -> fields.put("as-uid", value));
        if (!asGroups.isEmpty()) {
            asGroups.forEach(fields.putArray("as-groups")::add);
        }
        return fields;
    }

    /** As in kubectl, an empty value is the same as no flag. */
    private static Optional<String> given(@Nullable String value) {
        return Optional.ofNullable(value).filter(text -> !text.isEmpty());
    }
}
