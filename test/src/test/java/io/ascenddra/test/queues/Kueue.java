package io.ascenddra.test.queues;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.NodeProcess;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The real Kueue, with its CRDs and its webhooks for Jobs, and the configuration that is shipped. */
final class Kueue implements AutoCloseable {
    private static final String WEBHOOKS = "mutatingwebhookconfigurations,validatingwebhookconfigurations";

    private final Cluster cluster;
    private final Path home;
    private final NodeProcess process;

    Kueue(Cluster cluster) throws IOException {
        this.cluster = cluster;
        home = Path.of(cluster.run("bash", "-c", "source deploy/lib/common.sh; source test/lib/tools.sh; kueue_home")
                .succeeded()
                .strip());
        cluster.kubectl("create", "--filename=" + home.resolve("crds"));
        cluster.kubectl("wait", "--for=condition=Established", "--filename=" + home.resolve("crds"));
        cluster.exec(
                        Files.readString(Cluster.CHECKOUT.resolve("deploy/schedulers/kueue.yaml")) + """
                integrations: {frameworks: [batch/job]}
                internalCertManagement: {enable: false}
                leaderElection: {leaderElect: false}
                webhook: {certDir: /run/cluster}
                """,
                        "tee",
                        "/run/cluster/kueue.yaml")
                .succeeded();
        // The path of the certificate for its metrics is fixed, so it gets an /etc of its own.
        process =
                new NodeProcess(cluster, "kueue", """
                exec unshare --mount sh -ec '
                  mount -t tmpfs tmpfs /etc; mkdir -p /etc/kueue/metrics; ln -s /run/cluster /etc/kueue/metrics/certs
                  sed "/^featureGates:/a\\  VisibilityOnDemand: false" /run/cluster/kueue.yaml >/etc/kueue/config.yaml
                  exec "$0" --config /etc/kueue/config.yaml' "$1"
                """, home.resolve("bin/kueue").toString());
        cluster.client()
                .load(Files.newInputStream(home.resolve("webhooks.yaml")))
                .items()
                .forEach(this::register);
    }

    @Override
    public void close() {
        try {
            cluster.kubectl(
                    "delete",
                    "--all",
                    "--all-namespaces",
                    "--timeout=3m",
                    "workloads,localqueues,clusterqueues,resourceflavors");
        } finally {
            cluster.kubectl("delete", WEBHOOKS, "--selector=app=kueue");
            process.close();
        }
        cluster.kubectl("delete", "--wait=false", "--filename=" + home.resolve("crds"));
    }

    /** There is no Service, so the API server calls the node's loopback address. */
    private void register(HasMetadata configuration) {
        ObjectNode tree = cluster.client().getKubernetesSerialization().convertValue(configuration, ObjectNode.class);
        tree.withObject("/metadata").put("name", "kueue").putObject("labels").put("app", "kueue");
        ArrayNode webhooks = tree.withArrayProperty("webhooks");
        webhooks.removeIf(
                webhook -> !webhook.at("/rules/0/apiGroups/0").asString().matches("batch|kueue.*"));
        String certificate = cluster.exec("", "base64", "--wrap=0", "/run/cluster/tls.crt")
                .succeeded()
                .strip();
        for (JsonNode webhook : webhooks) {
            String path = webhook.at("/clientConfig/service/path").asString();
            ((ObjectNode) webhook)
                    .putObject("clientConfig")
                    .put("url", "https://127.0.0.1:9443" + path)
                    .put("caBundle", certificate);
        }
        cluster.exec(tree.toString(), "kubectl", "create", "--filename=-").succeeded();
    }
}
