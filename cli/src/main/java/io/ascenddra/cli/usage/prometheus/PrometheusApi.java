package io.ascenddra.cli.usage.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.naturalOrder;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.usage.Metering;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Prometheus' HTTP API.
 *
 * @param servers the replicas and shards. Each returns the response body for a path below its root
 * @param selector PromQL's label matchers, or nothing
 * @param driverNamespace no tenant's, so a series that has it has lost its own
 */
public record PrometheusApi(List<UnaryOperator<String>> servers, String selector, String driverNamespace)
        implements Prometheus {
    /** Prometheus renames the namespace label to this if the scrape does not set honorLabels. */
    private static final String EXPORTED = "exported_namespace";

    public record Sample(Map<String, String> labels, double value) {}

    /** Merging by the metering labels joins the series of successive plugin pods and of Prometheus replicas. */
    @Override
    public Map<Map<String, String>, Double> extreme(Extreme which, String counter, Instant from, Instant to) {
        String query = "%s_over_time(%s{%s!=\"true\",%s}[%ds])"
                .formatted(
                        which.name().toLowerCase(Locale.ROOT),
                        counter,
                        Metering.RECORDED,
                        selector,
                        Duration.between(from, to).toSeconds());
        Map<Map<String, String>, Double> values = new HashMap<>();
        for (Sample sample : query(query, to)) {
            Map<String, String> labels = new HashMap<>();
            Metering.LABELS.forEach(label -> labels.put(label, sample.labels.getOrDefault(label, "")));
            labels.put("namespace", tenant(sample.labels));
            values.merge(labels, sample.value, which == Extreme.MAX ? Math::max : Math::min);
        }
        return values;
    }

    @Override
    public Map<String, Instant> lastScrapes(Instant time) {
        Map<String, Instant> scrapes = new HashMap<>();
        for (Sample sample : query("timestamp(ascend_dra_chip_healthy{%s})".formatted(selector), time)) {
            scrapes.merge(
                    sample.labels.getOrDefault("node", ""),
                    Instant.ofEpochSecond((long) sample.value),
                    BinaryOperator.maxBy(naturalOrder()));
        }
        return scrapes;
    }

    private String tenant(Map<String, String> labels) {
        String namespace = labels.getOrDefault(Metering.TENANT, labels.getOrDefault(EXPORTED, ""));
        if (namespace.isEmpty() && driverNamespace.equals(labels.get("namespace"))) {
            throw new RefusedException(
                    ("Prometheus has usage in the driver's namespace %s, so it has overwritten the tenants' namespaces,"
                                    + " as enforcedNamespaceLabel does; if pods did run there, leave them out with --prometheus-selector 'namespace!=\"%1$s\"'")
                            .formatted(driverNamespace));
        }
        return namespace.isEmpty() ? labels.getOrDefault("namespace", "") : namespace;
    }

    /** The answers of all servers to an instant query. */
    public List<Sample> query(String query, Instant time) {
        // Without the resolution, Thanos reads only raw blocks, which it deletes first.
        String path = "/api/v1/query?max_source_resolution=5m&time=%d&query=%s"
                .formatted(time.getEpochSecond(), URLEncoder.encode(query, UTF_8));
        List<Sample> samples = new ArrayList<>();
        for (UnaryOperator<String> server : servers) {
            for (JsonNode series : parse(server.apply(path)).path("data").path("result")) {
                Map<String, String> labels = new HashMap<>();
                series.path("metric").forEachEntry((name, value) -> labels.put(name, value.asString()));
                samples.add(new Sample(labels, series.path("value").path(1).asDouble()));
            }
        }
        refuseSeveralClusters(samples);
        return samples;
    }

    private void refuseSeveralClusters(List<Sample> samples) {
        Map<String, Set<String>> clusters = new TreeMap<>();
        samples.forEach(sample -> sample.labels.forEach((name, value) -> {
            if (name.toLowerCase(Locale.ROOT).contains("cluster") && !selector.contains(name)) {
                clusters.computeIfAbsent(name, unused -> new TreeSet<>()).add(value);
            }
        }));
        clusters.forEach((name, values) -> {
            if (values.size() > 1) {
                throw new RefusedException(
                        "Prometheus holds several clusters, %s; choose this one with --prometheus-selector '%s=\"NAME\"'"
                                .formatted(values, name));
            }
        });
    }

    private static JsonNode parse(String body) {
        try {
            JsonNode reply = JsonMapper.shared().readTree(body);
            // VictoriaMetrics marks a partial result with isPartial, and Thanos with warnings.
            if (reply.path("status").asString("").equals("success")
                    && reply.path("warnings").isEmpty()
                    && !reply.path("isPartial").asBoolean(false)) {
                return reply;
            }
            throw new RefusedException(
                    "Prometheus returned an error or a partial result (%s%s); check --prometheus, or try a shorter period"
                            .formatted(reply.path("error").asString(""), reply.path("warnings")));
        } catch (JacksonException e) {
            throw new RefusedException("the answer is not from Prometheus' API; check --prometheus");
        }
    }
}
