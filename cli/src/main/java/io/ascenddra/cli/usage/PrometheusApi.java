package io.ascenddra.cli.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.usage.Metering;
import io.ascenddra.cli.cluster.Cluster;
import io.fabric8.kubernetes.api.model.Service;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Prometheus' HTTP API.
 *
 * @param get returns the response body for a path below the server's root
 */
record PrometheusApi(UnaryOperator<String> get) implements Prometheus {
    private static final Pattern SERVICE =
            Pattern.compile("([a-z0-9-]+)/((?:https?:)?[a-z0-9-]+:[a-z0-9-]+)(/[\\w/-]*)?");
    /** Prometheus renames the namespace label to this if the scrape does not set honorLabels. */
    private static final String EXPORTED = "exported_namespace";

    static Prometheus at(@Nullable String where, Cluster cluster) {
        String place = where == null ? discover(cluster) : where.replaceFirst("/+$", "");
        if (place.matches("https?://.+")) {
            return new PrometheusApi(path -> fetch(place, path));
        }
        Matcher service = SERVICE.matcher(place);
        if (!service.matches()) {
            throw new RefusedException(
                    "--prometheus is '%s'; give a URL that starts with http, or NAMESPACE/SERVICE:PORT"
                            .formatted(where));
        }
        String proxy = "/api/v1/namespaces/%s/services/%s/proxy%s"
                .formatted(service.group(1), service.group(2), requireNonNullElse(service.group(3), ""));
        return new PrometheusApi(path -> cluster.raw(proxy + path));
    }

    private static String discover(Cluster cluster) {
        List<String> found =
                cluster
                        .list(Service.class, "--all-namespaces", "--field-selector=metadata.name=prometheus-operated")
                        .stream()
                        .map(service -> Claims.key(service) + ":9090")
                        .toList();
        if (found.size() != 1) {
            throw new RefusedException("found %d Services named prometheus-operated; give --prometheus %s"
                    .formatted(
                            found.size(),
                            found.isEmpty() ? "URL, or NAMESPACE/SERVICE:PORT" : String.join(" or ", found)));
        }
        return found.get(0);
    }

    /** Aggregating by the metering labels merges the series of successive plugin pods and of Prometheus replicas. */
    @Override
    public Map<Map<String, String>, Double> extreme(Extreme which, String counter, Span span) {
        String aggregation = which.name().toLowerCase(Locale.ROOT);
        String query = aggregation + " by (" + String.join(",", Metering.LABELS) + "," + EXPORTED + ") (" + aggregation
                + "_over_time(" + counter + "["
                + Duration.between(span.from(), span.to()).toSeconds() + "s]))";
        JsonNode reply = parse(get.apply(
                "/api/v1/query?time=" + span.to().getEpochSecond() + "&query=" + URLEncoder.encode(query, UTF_8)));
        Map<Map<String, String>, Double> values = new HashMap<>();
        for (JsonNode series : reply.path("data").path("result")) {
            JsonNode found = series.path("metric");
            Map<String, String> labels = new HashMap<>();
            Metering.LABELS.forEach(label -> labels.put(label, found.path(label).asString("")));
            if (found.has(EXPORTED)) {
                labels.put("namespace", found.path(EXPORTED).asString());
            }
            values.merge(labels, series.path("value").path(1).asDouble(), which == Extreme.MAX ? Math::max : Math::min);
        }
        return values;
    }

    private static JsonNode parse(String body) {
        try {
            JsonNode reply = JsonMapper.shared().readTree(body);
            if (reply.path("status").asString("").equals("success")
                    && reply.path("warnings").isEmpty()) {
                return reply;
            }
            throw new RefusedException(
                    "Prometheus returned an error or a partial result (%s%s); check --prometheus, or try a shorter period"
                            .formatted(reply.path("error").asString(""), reply.path("warnings")));
        } catch (JacksonException e) {
            throw new RefusedException("the answer is not from Prometheus' API; check --prometheus");
        }
    }

    private static String fetch(String server, String path) {
        try {
            HttpRequest request = HttpRequest.newBuilder(URI.create(server + path))
                    .timeout(Duration.ofMinutes(2))
                    .build();
            HttpResponse<String> response =
                    HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() != 200 && !response.body().startsWith("{")) {
                throw new IOException("status " + response.statusCode());
            }
            return response.body();
        } catch (IOException | InterruptedException | IllegalArgumentException e) {
            throw new RefusedException("cannot query Prometheus at %s (%s); check --prometheus".formatted(server, e));
        }
    }
}
