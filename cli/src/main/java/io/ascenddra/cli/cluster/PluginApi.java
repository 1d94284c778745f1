package io.ascenddra.cli.cluster;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.usage.NodeUse;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Reads from the plugins through the API server's pod proxy. The user's own credentials never reach a pod. A plugin
 * gets a short-lived token of a service account, with an audience that only the driver accepts.
 */
public final class PluginApi {
    private static final String TOKEN_REQUEST = """
            {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest",
             "spec": {"audiences": ["%s"], "expirationSeconds": 600}}""".formatted(Driver.NAME);

    private final ApiServer server;
    private final String namespace;
    private @Nullable String token;
    private @Nullable RefusedException refusal;

    public PluginApi(ApiServer server, String namespace) {
        this.server = server;
        this.namespace = namespace;
    }

    public <T> T read(@Nullable String pod, String route, Class<T> type) {
        String path = NodeUse.proxyPath(namespace, pod, route);
        return Cluster.parse(server.send("POST", path, token()).orRefuse(), type);
    }

    /** Requested once, however many nodes there are. */
    private synchronized String token() {
        if (token == null && refusal == null) {
            try {
                String path = "/api/v1/namespaces/%s/serviceaccounts/%s/token".formatted(namespace, NodeUse.READER);
                token = Cluster.parse(server.send("POST", path, TOKEN_REQUEST).orRefuse(), JsonNode.class)
                        .at("/status/token")
                        .asString("");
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
