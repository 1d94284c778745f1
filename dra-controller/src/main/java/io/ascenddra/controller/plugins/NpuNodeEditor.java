package io.ascenddra.controller.plugins;

import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.function.UnaryOperator;

/** Changes a stored NpuNode's status, unless its plugin writes in between. */
final class NpuNodeEditor {
    private NpuNodeEditor() {}

    static void edit(KubernetesClient client, String node, UnaryOperator<NodeReport> change) {
        NpuNode stored = client.resources(NpuNode.class).withName(node).get();
        if (stored != null) {
            edit(client, stored, change);
        }
    }

    static void edit(KubernetesClient client, NpuNode stored, UnaryOperator<NodeReport> change) {
        NodeReport changed = change.apply(stored.getStatus());
        if (changed.equals(stored.getStatus())) {
            return;
        }
        stored.setStatus(changed);
        try {
            client.resource(stored).update();
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_CONFLICT && e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw e;
            }
        }
    }
}
