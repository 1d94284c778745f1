package io.ascenddra.cli.usage;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.Serialization;
import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.BillingRecord;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.Main;
import io.ascenddra.cli.cluster.Kubectl;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** A {@link FakeCluster} with usage records and a Prometheus behind the Service {@code mon/prom:9090}. */
final class BilledCluster implements Kubectl {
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
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode = Main.commandLine(new KubectlFlags(), this)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(line.split(" "));
        return new FakeCluster.Result(exitCode, out.toString(), err.toString());
    }

    /** The rows of a bill in CSV. */
    List<String> rows(String flags, int exitCode) {
        FakeCluster.Result result = npu("usage -o csv " + flags);
        assertThat(result.exitCode()).as(result.err()).isEqualTo(exitCode);
        return result.out().lines().skip(1).toList();
    }

    @Override
    public String feed(String input, List<String> arguments) {
        String last = arguments.get(arguments.size() - 1);
        if (!input.isEmpty()) {
            NpuUsage object = JSON.unmarshal(input, NpuUsage.class);
            assertThat(arguments.get(0))
                    .isEqualTo(objects.put(object.getMetadata().getName(), object) == null ? "create" : "replace");
            return "";
        }
        if (last.contains("/proxy/api/v1/query")) {
            return prometheus.apply(last);
        }
        if (!arguments.contains("npuusages.npu.ascend-dra.io")) {
            return rest.feed(input, arguments);
        }
        if (last.startsWith("--selector=")) {
            String selector = last.substring("--selector=".length());
            return JSON.asJson(Map.of(
                    "items",
                    objects.values().stream()
                            .filter(object -> Fixtures.selects(selector, object))
                            .toList()));
        }
        return objects.containsKey(last) ? JSON.asJson(objects.get(last)) : "";
    }
}
