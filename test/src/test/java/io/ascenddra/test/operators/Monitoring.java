package io.ascenddra.test.operators;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Namespace;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * A real Prometheus in a test's namespace. No operator runs here, so this does its part: the chart's PodMonitor becomes a
 * scrape job and its PrometheusRule a rule file.
 */
public final class Monitoring implements AutoCloseable {
    private static final ObjectMapper YAML = new YAMLMapper();

    private final Namespace home;

    private Monitoring(Namespace home) {
        this.home = home;
    }

    public static Monitoring start(Namespace home) {
        String program = Command.run(List.of("sh", "-c", "command -v prometheus"), "", Map.of())
                .succeeded()
                .strip();
        ObjectNode rules = (ObjectNode) rendered("PrometheusRule").path("spec");
        JsonNode endpoint = rendered("PodMonitor").at("/spec/podMetricsEndpoints/0");
        home.cluster()
                .exec(
                        rendered("Secret\ntype: kubernetes.io/service-account-token")
                                .toString(),
                        "kubectl",
                        "apply",
                        "--filename=-")
                .succeeded();
        home.kubectl(
                "create",
                "configmap",
                "prometheus",
                "--from-literal=prometheus.yaml=" + configuration(),
                "--from-literal=token=" + secretValue(home.cluster(), endpoint.at("/authorization/credentials")),
                "--from-literal=ca.crt=" + secretValue(home.cluster(), endpoint.at("/tlsConfig/ca/secret")),
                "--from-literal=rules.yaml=" + rules);
        home.cluster()
                .kubectl(
                        "--namespace=ascend-dra",
                        "create",
                        "rolebinding",
                        "prometheus",
                        "--clusterrole=view",
                        "--serviceaccount=" + home.name() + ":default");
        home.apply("""
                apiVersion: v1
                kind: Pod
                metadata: {name: prometheus, labels: {app: prometheus}}
                spec:
                  terminationGracePeriodSeconds: 1
                  containers:
                    - name: main
                      image: ascend-dra/workload:dev
                      command: [/prometheus, --config.file=/config/prometheus.yaml, --storage.tsdb.path=/tmp/data]
                      volumeMounts: [{name: program, mountPath: /prometheus, readOnly: true}, {name: config, mountPath: /config}]
                  volumes: [{name: program, hostPath: {path: %s}}, {name: config, configMap: {name: prometheus}}]
                ---
                apiVersion: v1
                kind: Service
                metadata: {name: prometheus-operated}
                spec: {clusterIP: None, selector: {app: prometheus}, ports: [{name: web, port: 9090}]}
                """.formatted(YAML.valueToTree(program)));
        return new Monitoring(home);
    }

    private static String secretValue(Cluster cluster, JsonNode selector) {
        Resource<Secret> secret = cluster.client()
                .secrets()
                .inNamespace("ascend-dra")
                .withName(selector.path("name").asString());
        String value = eventually()
                .until(() -> secret.get().getData().get(selector.path("key").asString()), Objects::nonNull);
        return new String(Base64.getDecoder().decode(value), UTF_8);
    }

    static JsonNode rendered(String kind) {
        String manifests = Command.run(
                        List.of(
                                "helm",
                                "template",
                                "deploy/chart",
                                "--namespace=ascend-dra",
                                "--api-versions=monitoring.coreos.com/v1/PodMonitor",
                                "--set=monitoring.compatibleNames=true,monitoring.interval=1s"),
                        "",
                        Map.of())
                .succeeded();
        return Stream.of(manifests.split("(?m)^---$"))
                .filter(manifest -> manifest.contains("\nkind: " + kind + "\n"))
                .map(YAML::readTree)
                .findFirst()
                .orElseThrow();
    }

    private static String configuration() {
        JsonNode monitor = rendered("PodMonitor").path("spec");
        JsonNode endpoint = monitor.at("/podMetricsEndpoints/0");
        List<String> steps = new ArrayList<>();
        monitor.at("/selector/matchLabels")
                .forEachEntry((key, value) ->
                        steps.add("{action: keep, source_labels: [__meta_kubernetes_pod_label_%s], regex: %s}"
                                .formatted(key.replaceAll("\\W", "_"), value)));
        steps.add("{action: keep, source_labels: [__meta_kubernetes_pod_container_port_name], regex: %s}"
                .formatted(endpoint.get("port")));
        Map.of("namespace", "namespace", "pod", "pod_name", "container", "pod_container_name")
                .forEach((label, source) -> steps.add(
                        "{source_labels: [__meta_kubernetes_%s], target_label: %s}".formatted(source, label)));
        endpoint.get("relabelings")
                .forEach(step -> steps.add(
                        step.toString().replace("Labels\"", "_labels\"").replace("Label\"", "_label\"")));
        return """
                global: {evaluation_interval: 1s}
                rule_files: [rules.yaml]
                scrape_configs:
                  - job_name: operator
                    scrape_interval: %s
                    honor_labels: %s
                    scheme: %s
                    authorization: {credentials_file: token}
                    tls_config: {ca_file: ca.crt, server_name: %s}
                    kubernetes_sd_configs: [{role: pod, namespaces: {names: [ascend-dra]}}]
                    relabel_configs: %s
                """.formatted(
                        endpoint.get("interval"),
                        endpoint.get("honorLabels"),
                        endpoint.get("scheme"),
                        endpoint.at("/tlsConfig/serverName"),
                        steps);
    }

    /** The values of the series that the query gives now; none while Prometheus starts. */
    public List<Double> query(String expression) {
        String path = "/api/v1/namespaces/%s/pods/prometheus:9090/proxy/api/v1/query?query=".formatted(home.name());
        return JsonMapper.shared()
                .readTree(get(path + URLEncoder.encode(expression, UTF_8)))
                .at("/data/result")
                .valueStream()
                .map(series -> Double.valueOf(series.at("/value/1").asString().replace("Inf", "Infinity")))
                .toList();
    }

    /** Empty while the pod behind the path does not answer. */
    private String get(String path) {
        try {
            return requireNonNullElse(home.cluster().client().raw(path), "");
        } catch (KubernetesClientException e) {
            return "";
        }
    }

    public void await(String expression) {
        eventually()
                .untilAsserted(
                        () -> assertThat(query(expression)).as(expression).isNotEmpty());
    }

    @Override
    public void close() {
        home.kubectl("delete", "service", "prometheus-operated");
        home.cluster().kubectl("--namespace=ascend-dra", "delete", "rolebinding", "prometheus");
    }
}
