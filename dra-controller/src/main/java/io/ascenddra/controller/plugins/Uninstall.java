package io.ascenddra.controller.plugins;

import io.ascenddra.api.Serialization;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.controller.priority.StartTaints;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;

/**
 * The chart's post-delete hook. The NpuNodes outlive the release, because a new install recovers from them, and the plugins
 * lose their right to write before they are stopped. Its argument is the release's namespace.
 */
public final class Uninstall {
    private Uninstall() {}

    public static void main(String[] arguments) {
        try (KubernetesClient client = new KubernetesClientBuilder()
                .withKubernetesSerialization(Serialization.create())
                .build()) {
            markStopped(client, arguments[0]);
        }
    }

    static void markStopped(KubernetesClient client, String namespace) {
        DaemonSet plugins = client.apps()
                .daemonSets()
                .inNamespace(namespace)
                .withName("ascend-dra-kubelet-plugin")
                .get();
        // Applying the output of helm template runs every hook at the install.
        if (plugins != null && !plugins.isMarkedForDeletion()) {
            return;
        }
        new StartTaints(client).removeAll();
        NodeLabeler.removeAll(client);
        for (NpuNode node : client.resources(NpuNode.class).list().getItems()) {
            NpuNodeEditor.edit(
                    client, node, report -> report.stopped("ascend-dra has been uninstalled; install its chart"));
        }
    }
}
