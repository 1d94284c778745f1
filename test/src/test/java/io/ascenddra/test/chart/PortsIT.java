package io.ascenddra.test.chart;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Driver;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every route but the probes authenticates its caller. MonitoringIT and PackingIT have the callers that succeed. */
@OnCluster
class PortsIT {
    private static final String NAMESPACE = "--namespace=ascend-dra";
    private static final String OURS = "--audience=" + Driver.NAME;

    @ParameterizedTest
    @CsvSource({
        "kubelet-plugin, /metrics, ascend-dra-metrics-reader, ascend-dra-top",
        "kubelet-plugin, /v1/use, ascend-dra-top, default",
        "kubelet-plugin, /v1/ledger, ascend-dra-top, ascend-dra-metrics-reader",
        "dra-controller, /metrics, ascend-dra-metrics-reader, default"
    })
    void usageNeedsATokenWhoseUserMayGetThePath(
            String component, String path, String reader, String other, Cluster cluster) {
        String route = "9443/proxy" + path;

        eventually()
                .untilAsserted(() -> cluster.post(
                                component, route, cluster.kubectl("create", "token", NAMESPACE, reader, OURS))
                        .succeeded());
        assertThat(cluster.post(component, route, "").failed()).contains("no valid token");
        assertThat(cluster.post(component, route, cluster.kubectl("create", "token", NAMESPACE, reader))
                        .failed())
                .contains("no valid token");
        assertThat(cluster.post(component, route, cluster.kubectl("create", "token", NAMESPACE, other, OURS))
                        .failed())
                .contains("may not get " + path);
        String pod = cluster.kubectl(
                "get",
                "pods",
                NAMESPACE,
                "--selector=app.kubernetes.io/component=" + component,
                "--output=jsonpath={.items[0].metadata.name}");
        assertThat(cluster.exec(
                                "",
                                "kubectl",
                                "get",
                                "--raw",
                                "/api/v1/namespaces/ascend-dra/pods/" + pod + ":8080/proxy" + path)
                        .failed())
                .contains("NotFound");
    }

    @Test
    void aWebhookAnswersOnlyThePathInItsConfiguration(Cluster cluster) {
        String review = "{\"request\": {\"uid\": \"u\", \"object\": {}}}";
        String path = cluster.kubectl(
                "get",
                "mutatingwebhookconfiguration/ascend-dra",
                "--output=jsonpath={.webhooks[?(@.name=='legacy-pods.npu.ascend-dra.io')].clientConfig.service.path}");

        assertThat(cluster.post("dra-controller", "8443/proxy" + path, review).succeeded())
                .contains("AdmissionReview");
        assertThat(cluster.post("dra-controller", "8443/proxy/legacy-pods", review)
                        .failed())
                .contains("no valid token");
    }

    @Test
    void theChartsRoleIsEnoughForTop(Cluster cluster, Namespace test) {
        String user = "--user=" + test.name();
        cluster.kubectl("create", "clusterrole", test.name(), "--verb=get,list", "--resource=npunodes,deviceclasses");
        cluster.kubectl("create", "clusterrolebinding", test.name(), "--clusterrole=" + test.name(), user);
        try {
            String[] top = {"kubectl", "npu", "top", "--as=" + test.name()};
            assertThat(cluster.exec("", top).err()).contains("needs the Role ascend-dra-top");

            cluster.kubectl("create", "rolebinding", test.name(), NAMESPACE, "--role=ascend-dra-top", user);

            eventually()
                    .untilAsserted(
                            () -> assertThat(cluster.exec("", top).succeeded()).containsPattern("\\d+C, \\d+W"));
        } finally {
            cluster.kubectl(
                    "delete",
                    "clusterrole,clusterrolebinding,rolebinding",
                    test.name(),
                    NAMESPACE,
                    "--ignore-not-found");
        }
    }
}
