package io.ascenddra.cli.top;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Kubectl;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the plugins' usage through the API server's pod proxy. The user's own credentials never reach a pod. A plugin
 * gets a short-lived token of a service account, with an audience that only the driver accepts.
 */
final class PluginApi {
    static final String ACCOUNT = "ascend-dra-top";

    private final Kubectl kubectl;
    private final String namespace;
    private @Nullable String token;
    private @Nullable RefusedException refusal;

    PluginApi(Kubectl kubectl, String namespace) {
        this.kubectl = kubectl;
        this.namespace = namespace;
    }

    NodeUse usage(@Nullable String pod) {
        String path = "/api/v1/namespaces/%s/pods/https:%s:9443/proxy%s".formatted(namespace, pod, NodeUse.PATH);
        return Cluster.parse(kubectl.feed(token(), List.of("create", "--raw", path, "--filename=-")), NodeUse.class);
    }

    /** Requested once, however many nodes there are. */
    private synchronized String token() {
        if (token == null && refusal == null) {
            try {
                token = kubectl.run(
                        "create",
                        "token",
                        ACCOUNT,
                        "--namespace=" + namespace,
                        "--audience=" + Driver.NAME,
                        "--duration=10m");
            } catch (RefusedException e) {
                refusal = e;
            }
        }
        if (token == null) {
            throw requireNonNull(refusal);
        }
        return token;
    }
}
