package io.ascenddra.test.chart;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/** The output of {@code helm template}, applied with kubectl, under names that YAML would read as a number and a boolean. */
record RenderedRelease(Cluster cluster) implements AutoCloseable {
    static final String NAMESPACE = "2024";

    private static final String VALUES = """
            logging: {format: json}
            webhookCertificate: {secretName: issued}
            settings: %s
            """;

    static RenderedRelease install(Cluster cluster) {
        RenderedRelease release = new RenderedRelease(cluster);
        cluster.kubectl("create", "namespace", NAMESPACE);
        release.apply("{}");
        return release;
    }

    void apply(String settings) {
        cluster.exec(manifests(settings), "kubectl", "apply", "--filename=-").succeeded();
    }

    /** Stores a certificate from a new authority, as cert-manager would. {@code key} is for {@code openssl req -newkey}. */
    void issueCertificate(String name, String key) {
        new Disruptions(cluster).sh("""
                set -e -o pipefail; cd "$(mktemp -d)"
                openssl req -x509 -nodes -newkey %2$s -subj /CN=authority -keyout ca.key -out ca.crt
                openssl req -x509 -nodes -newkey %2$s -subj /CN=%1$s -keyout pkcs8.key -out tls.crt -CA ca.crt -CAkey ca.key \\
                  -addext subjectAltName=DNS:ascend-dra-controller.%3$s.svc -addext basicConstraints=CA:FALSE
                openssl pkey -traditional -in pkcs8.key -out tls.key
                kubectl create secret generic issued --from-file={ca.crt,tls.crt,tls.key} --dry-run=client --output=yaml |
                  kubectl apply --namespace=%3$s --filename=-
                rm -r "$PWD"
                """.formatted(name, key, NAMESPACE));
    }

    String servedCertificate() {
        String address = kubectl("get", "pods", Disruptions.CONTROLLER, "--output=jsonpath={.items[0].status.podIP}");
        return cluster.exec("", "openssl", "s_client", "-connect", address + ":8443")
                .out();
    }

    /** Each pod's name and restart count. */
    String instances() {
        return kubectl("get", "pods", "--output=jsonpath={.items[*].metadata.name} {..restartCount}");
    }

    /** Fails on a line that is not JSON. */
    List<String> logMessages() {
        return kubectl("logs", "--tail=-1", "--selector=app.kubernetes.io/name=ascend-dra")
                .lines()
                .map(line -> JsonMapper.shared()
                        .readTree(line)
                        .required("formattedMessage")
                        .asString())
                .toList();
    }

    String kubectl(String... arguments) {
        return cluster.kubectl(ObjectArrays.concat("--namespace=" + NAMESPACE, arguments));
    }

    @Override
    public void close() {
        cluster.exec(
                        manifests("{}"),
                        "kubectl",
                        "delete",
                        "--wait=false",
                        "--selector=app.kubernetes.io/instance",
                        "--filename=-")
                .succeeded();
        eventually().untilAsserted(() -> assertThat(kubectl("get", "pods")).isEmpty());
        cluster.kubectl("delete", "namespace", NAMESPACE, "--wait=false");
    }

    private String manifests(String settings) {
        return cluster.exec(
                        VALUES.formatted(settings),
                        "helm",
                        "template",
                        "true",
                        "deploy/chart",
                        "--namespace=" + NAMESPACE,
                        "--no-hooks",
                        "--values=test/lib/local-values.yaml",
                        "--values=-")
                .succeeded();
    }
}
