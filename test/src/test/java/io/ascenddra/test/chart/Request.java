package io.ascenddra.test.chart;

import io.ascenddra.api.Driver;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import java.util.List;
import java.util.stream.Stream;

/**
 * A request named {@code npu} with its configs, to be put to admission in each form that Kubernetes allows.
 *
 * @param fields those that {@code exactly} and an alternative of {@code firstAvailable} have in common
 */
record Request(String fields, List<String> configs) {
    static final String VERSION = "apiVersion: " + Driver.API_VERSION;
    static final int FORMS = 4;

    static Request card(String amounts) {
        return of("ascend-npu", amounts);
    }

    static Request vnpu(String amounts) {
        return of("ascend-vnpu", amounts);
    }

    static Request share(String amounts) {
        return of("ascend-share", amounts);
    }

    static Request spare(String amounts) {
        return of("ascend-spare", amounts);
    }

    static Request of(String deviceClass, String amounts) {
        String capacity = amounts.isEmpty() ? "" : ", capacity: {requests: {%s}}".formatted(amounts);
        return new Request("deviceClassName: " + deviceClass + capacity, List.of());
    }

    /** An entry of {@code config} for our driver; no requests means all of them. */
    static String config(String requests, String parameters) {
        return "{requests: [%s], opaque: {driver: %s, parameters: {%s}}}".formatted(requests, Driver.NAME, parameters);
    }

    /** Asks the API server whether it would store these manifests, and stores nothing. */
    static Command dryRun(Cluster cluster, String... manifests) {
        return cluster.exec(String.join("---\n", manifests), "kubectl", "create", "--dry-run=server", "--filename=-");
    }

    Request with(String field) {
        return new Request(fields + ", " + field, configs);
    }

    Request withPolicy(String policy) {
        return withParameters(VERSION + ", kind: ShareConfig, policy: " + policy);
    }

    Request withParameters(String parameters) {
        return withConfig(config("npu", parameters));
    }

    Request withConfig(String config) {
        return new Request(
                fields, Stream.concat(configs.stream(), Stream.of(config)).toList());
    }

    /** As a claim and as a template, each with the request given exactly and as the alternative {@code npu/only}. */
    Command submitInEveryForm(Cluster cluster) {
        Claim exact = claim("exactly: {%s}".formatted(fields));
        Claim alternative = claim("firstAvailable: [{name: only, %s}]".formatted(fields));
        return dryRun(
                cluster,
                exact.asClaim("a"),
                exact.asTemplate("b"),
                alternative.asClaim("c"),
                alternative.asTemplate("d"));
    }

    private Claim claim(String form) {
        return new Claim(List.of("{name: npu, %s}".formatted(form)), ", config: " + configs);
    }
}
