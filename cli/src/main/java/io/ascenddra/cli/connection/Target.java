package io.ascenddra.cli.connection;

import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.cluster.KubectlFlags;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import okhttp3.HttpUrl;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The cluster, the user and the namespace that the flags select from the kubeconfig, or else those of the pod. */
record Target(Section cluster, Section user, String namespace) {
    static Target of(KubectlFlags flags, Environment environment) {
        Kubeconfig kubeconfig = Kubeconfig.read(flags.kubeconfig(), environment);
        Section context = flags.context()
                .or(kubeconfig::currentContext)
                .map(name -> kubeconfig.get("context", name))
                .orElse(Section.EMPTY)
                .with(flags.contextFields());
        Section cluster = context.text("cluster")
                .map(name -> kubeconfig.get("cluster", name))
                .orElse(Section.EMPTY);
        // A context may name a user that does not exist, but --user may not.
        Section user = context.text("user")
                .flatMap(name -> flags.contextFields().has("user")
                        ? Optional.of(kubeconfig.get("user", name))
                        : kubeconfig.find("user", name))
                .orElse(Section.EMPTY);
        Optional<Target> pod = ofPod(environment);
        if (cluster.with(flags.clusterFields()).text("server").isEmpty()) {
            Target own = pod.orElseThrow(
                    () -> new RefusedException(
                            "no cluster is configured; set KUBECONFIG, give --kubeconfig or --context, or run in a pod that has a service account token"));
            cluster = own.cluster();
            user = own.user();
        }
        return new Target(
                cluster.with(flags.clusterFields()),
                user.with(flags.userFields()),
                context.text("namespace").or(() -> pod.map(Target::namespace)).orElse("default"));
    }

    private static Optional<Target> ofPod(Environment environment) {
        Path account = environment.serviceAccount();
        Optional<String> host = environment.get("KUBERNETES_SERVICE_HOST");
        Optional<String> port = environment.get("KUBERNETES_SERVICE_PORT");
        if (host.isEmpty() || port.isEmpty() || !Files.exists(account.resolve("token"))) {
            return Optional.empty();
        }
        String address = host.get().contains(":") ? "[" + host.get() + "]" : host.get();
        ObjectNode cluster = JsonNodeFactory.instance
                .objectNode()
                .put("server", "https://" + address + ":" + port.get())
                .put("certificate-authority", account.resolve("ca.crt").toString());
        ObjectNode user =
                cluster.objectNode().put("tokenFile", account.resolve("token").toString());
        String namespace = environment
                .get("POD_NAMESPACE")
                .or(() -> Optional.of(account.resolve("namespace"))
                        .filter(Files::exists)
                        .map(file -> Section.read("namespace", file).strip()))
                .orElse("default");
        return Optional.of(new Target(new Section(cluster), new Section(user), namespace));
    }

    /** It may have a path, as behind Rancher. */
    HttpUrl url() {
        String server = cluster.text("server").orElseThrow();
        HttpUrl url = HttpUrl.parse(server.contains("://") ? server : "https://" + server);
        if (url == null) {
            throw new RefusedException("the server is '%s'; write a URL such as https://HOST:6443".formatted(server));
        }
        return url;
    }
}
