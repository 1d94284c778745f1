package io.ascenddra.cli.usage.prometheus;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the servers that {@code --prometheus} names. */
public final class PrometheusLocator {
    private static final Pattern SERVICE = Pattern.compile(
            "(?<namespace>[a-z0-9-]+)/(?<scheme>https?:)?(?<name>[a-z0-9-]+):(?<port>[a-z0-9-]+)(?<path>/[\\w/-]*)?");

    private PrometheusLocator() {}

    public static PrometheusApi locate(@Nullable String where, String selector, Cluster cluster) {
        if (where == null) {
            // Anyone can give a Service the usual name, so the user has to choose whom to trust with the bills.
            throw askWhere("--import", candidates(cluster));
        }
        String place = where.replaceFirst("/+$", "");
        List<UnaryOperator<String>> servers =
                place.matches("https?://.+") ? List.of(atUrl(place)) : behindService(place, cluster);
        return new PrometheusApi(servers, selector, cluster.driverNamespace());
    }

    /** The Prometheus Operator's Service, for a command that stores nothing. Refuses a cluster with none or several. */
    public static String theOnlyOne(Cluster cluster) {
        List<String> found = candidates(cluster);
        if (found.size() != 1) {
            throw askWhere("this command", found);
        }
        return found.get(0);
    }

    private static List<String> candidates(Cluster cluster) {
        return cluster.isForbidden(Service.class)
                ? List.of()
                : cluster
                        .list(Service.class, Query.ALL_NAMESPACES.withFields("metadata.name=prometheus-operated"))
                        .stream()
                        .map(service -> Claims.key(service) + ":9090")
                        .toList();
    }

    private static RefusedException askWhere(String what, List<String> candidates) {
        return new RefusedException(candidates.stream()
                .map(service -> "; the cluster has " + service)
                .collect(joining("", what + " needs --prometheus, with a URL or NAMESPACE/SERVICE:PORT", "")));
    }

    /** The Service proxy picks an endpoint at random for each request, so with several of them, each pod is asked. */
    private static List<UnaryOperator<String>> behindService(String place, Cluster cluster) {
        Matcher service = SERVICE.matcher(place);
        if (!service.matches()) {
            throw new RefusedException(
                    "--prometheus is '%s'; give a URL that starts with http, or NAMESPACE/SERVICE:PORT"
                            .formatted(place));
        }
        String namespace = service.group("namespace");
        String scheme = requireNonNullElse(service.group("scheme"), "");
        List<EndpointSlice> slices = cluster.list(
                EndpointSlice.class,
                Query.in(namespace).withLabels("kubernetes.io/service-name=" + service.group("name")));
        List<String> targets =
                slices.stream().mapToInt(slice -> slice.getEndpoints().size()).sum() > 1
                        ? pods(slices, portName(service, cluster))
                                .map(pod -> "pods/" + scheme + pod)
                                .toList()
                        : List.of("services/%s%s:%s".formatted(scheme, service.group("name"), service.group("port")));
        String root = requireNonNullElse(service.group("path"), "");
        return targets.stream()
                .<UnaryOperator<String>>map(target -> path ->
                        cluster.raw("/api/v1/namespaces/%s/%s/proxy%s%s".formatted(namespace, target, root, path)))
                .toList();
    }

    private static String portName(Matcher service, Cluster cluster) {
        String port = service.group("port");
        return cluster.find(Service.class, service.group("name"), Query.in(service.group("namespace"))).stream()
                .flatMap(found -> found.getSpec().getPorts().stream())
                .filter(found -> port.equals(found.getName())
                        || port.equals(found.getPort().toString()))
                .map(found -> requireNonNullElse(found.getName(), ""))
                .findFirst()
                .orElseThrow(
                        () -> new RefusedException("the Service has no port %s; check --prometheus".formatted(port)));
    }

    /** Each as {@code NAME:PORT}. One that is not ready is included, because its shard would otherwise be missing. */
    private static Stream<String> pods(List<EndpointSlice> slices, String portName) {
        return slices.stream()
                .flatMap(slice -> slice.getPorts().stream()
                        .filter(port -> portName.equals(requireNonNullElse(port.getName(), "")))
                        .flatMap(port -> slice.getEndpoints().stream().map(endpoint -> {
                            if (endpoint.getTargetRef() == null) {
                                throw new RefusedException(
                                        "the Service has several endpoints that are not pods; give --prometheus a URL");
                            }
                            return endpoint.getTargetRef().getName() + ":" + port.getPort();
                        })))
                .distinct();
    }

    /** One client serves all queries. A client keeps its connection open, and Prometheus accepts only 512. */
    private static UnaryOperator<String> atUrl(String server) {
        HttpClient client = HttpClient.newHttpClient();
        return path -> fetch(client, server, path);
    }

    private static String fetch(HttpClient client, String server, String path) {
        try {
            HttpRequest request = HttpRequest.newBuilder(URI.create(server + path))
                    .timeout(Duration.ofMinutes(2))
                    .build();
            HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() != 200 && !response.body().startsWith("{")) {
                throw new IOException("status " + response.statusCode());
            }
            return response.body();
        } catch (IOException | InterruptedException | IllegalArgumentException e) {
            throw new RefusedException("cannot query Prometheus at %s (%s); check --prometheus".formatted(server, e));
        }
    }
}
