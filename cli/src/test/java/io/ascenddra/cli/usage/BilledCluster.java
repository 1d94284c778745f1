package io.ascenddra.cli.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.Serialization;
import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.BillingRecord;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.cluster.ApiServer;
import io.ascenddra.cli.cluster.Response;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** A {@link FakeCluster} with usage records and a Prometheus behind the Service {@code mon/prom:9090}. */
final class BilledCluster implements ApiServer {
    private static final KubernetesSerialization JSON = Serialization.create();

    final FakeCluster rest = new FakeCluster("node-1");
    final Map<String, NpuUsage> objects = new TreeMap<>();
    UnaryOperator<String> prometheus;

    void put(BillingRecord record) {
        objects.put(record.name(), BillingFormat.write(record, "1"));
    }

    void settings(String yaml) {
        rest.put("configmaps", "ascend-dra-settings", "data: {settings.yaml: %s}".formatted(JSON.asJson(yaml)));
    }

    FakeCluster.Result npu(String line) {
        return FakeCluster.npu(this, line.split(" "));
    }

    /** The rows of a bill in CSV. */
    List<String> rows(String flags, int exitCode) {
        FakeCluster.Result result = npu("usage -o csv " + flags);
        assertThat(result.exitCode()).as(result.err()).isEqualTo(exitCode);
        return result.out().lines().skip(1).toList();
    }

    @Override
    public String namespace() {
        return rest.namespace();
    }

    @Override
    public Response send(String method, String path, String body) {
        if (!body.isEmpty()) {
            NpuUsage object = JSON.unmarshal(body, NpuUsage.class);
            assertThat(method).isEqualTo(objects.put(object.getMetadata().getName(), object) == null ? "POST" : "PUT");
            return new Response(200, body);
        }
        if (path.contains("/proxy/api/v1/query")) {
            return new Response(200, prometheus.apply(path));
        }
        if (!path.contains("/npuusages")) {
            return rest.send(method, path, body);
        }
        if (path.contains("labelSelector=")) {
            String selector = URLDecoder.decode(path.replaceFirst(".*labelSelector=", ""), UTF_8);
            List<NpuUsage> items = objects.values().stream()
                    .filter(object -> Fixtures.selects(selector, object))
                    .toList();
            return new Response(200, JSON.asJson(Map.of("items", items)));
        }
        NpuUsage found = objects.get(path.substring(path.lastIndexOf('/') + 1));
        return found == null ? new Response(404, "") : new Response(200, JSON.asJson(found));
    }
}
