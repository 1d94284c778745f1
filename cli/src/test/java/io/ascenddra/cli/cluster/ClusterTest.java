package io.ascenddra.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.RefusedException;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterTest implements ApiServer {
    private static final String NPU_NODES = "/apis/npu.ascend-dra.io/v1alpha1/npunodes?limit=500";

    private final Map<String, Response> responses = new HashMap<>();
    private final List<String> asked = new ArrayList<>();
    private final Cluster cluster = new Cluster(this);

    @Override
    public String namespace() {
        return "ml";
    }

    @Override
    public Response send(String method, String path, String body) {
        asked.add(path);
        return responses.getOrDefault(path, new Response(404, "404 page not found"));
    }

    @Test
    void aClusterWithoutTheDriversApiIsReportedAsNotInstalled() {
        assertThatThrownBy(cluster::npuNodes).hasMessageContaining("ascend-dra is not installed");
    }

    @Test
    void anyOtherFailureKeepsTheServersMessage() {
        responses.put(NPU_NODES, new Response(403, "{\"message\": \"npunodes is forbidden\"}"));
        assertThatThrownBy(cluster::npuNodes).hasMessage("npunodes is forbidden");
        responses.put(NPU_NODES, new Response(502, "Bad Gateway\n"));
        assertThatThrownBy(cluster::npuNodes).hasMessage("the server answered with status 502: Bad Gateway");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<html>Sign in</html>", "", "{}"})
    void aPageThatIsNotTheApisIsRefused(String page) {
        responses.put(NPU_NODES, new Response(200, page));
        assertThatThrownBy(cluster::npuNodes)
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("server's URL");
    }

    @Test
    void aListFollowsItsPagesWithTheSameSelectors() {
        String path = "/api/v1/namespaces/ml/pods?limit=500&labelSelector=a%3Db%2C%21c";
        String page = "{\"metadata\": {\"continue\": \"%s\"}, \"items\": [{\"metadata\": {\"name\": \"%s\"}}]}";
        responses.put(path, new Response(200, page.formatted("x+y", "first")));
        responses.put(path + "&continue=x%2By", new Response(200, page.formatted("", "second")));

        assertThat(cluster.list(Pod.class, Query.CURRENT_NAMESPACE.withLabels("a=b,!c")))
                .extracting(pod -> pod.getMetadata().getName())
                .containsExactly("first", "second");
    }

    @Test
    void anOptionalKindIsEmptyIfItIsAbsentOrForbiddenButNotIfTheServerFails() {
        String path = "/apis/resource.k8s.io/v1beta2/devicetaintrules?limit=500";
        assertThat(cluster.taintRules()).isEmpty();
        responses.put(path, new Response(403, ""));
        assertThat(cluster.taintRules()).isEmpty();
        responses.put(path, new Response(500, "etcd is down"));
        assertThatThrownBy(() -> cluster.taintRules()).hasMessageContaining("etcd is down");
    }

    @Test
    void aNameStaysOneSegmentOfThePath() {
        assertThat(cluster.find(Pod.class, "a b?watch=1#")).isEmpty();
        for (String name : List.of("", "..", "../secrets/s", "a%2Fb")) {
            assertThatThrownBy(() -> cluster.find(Pod.class, name)).hasMessageContaining("is not the name of");
        }
        assertThat(asked).containsExactly("/api/v1/namespaces/ml/pods/a%20b%3Fwatch%3D1%23");
    }

    @Test
    void theDriverIsFoundByItsDeviceClass() {
        responses.put("/apis/resource.k8s.io/v1/deviceclasses/ascend-npu", new Response(200, """
                {"metadata": {"annotations": {"meta.helm.sh/release-namespace": "npu-system"}}}"""));
        responses.put(
                "/api/v1/namespaces/npu-system/configmaps/ascend-dra-cluster",
                new Response(200, "{\"data\": {\"layout\": \"fixed\"}}"));

        assertThat(cluster.driverConfig("ascend-dra-cluster")).containsEntry("layout", "fixed");
    }
}
