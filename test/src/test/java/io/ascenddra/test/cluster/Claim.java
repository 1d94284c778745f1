package io.ascenddra.test.cluster;

import static java.util.stream.Collectors.joining;

import io.ascenddra.api.Driver;
import java.util.List;
import java.util.stream.Stream;

/** The {@code devices} of a claim, as YAML on one line. */
public record Claim(List<String> requests, String extra) {
    public static Claim of(String... requests) {
        return new Claim(List.of(requests), "");
    }

    public static Claim exactly(String fields) {
        return of("{name: npu, exactly: {" + fields + "}}");
    }

    public static Claim cards(int count) {
        return exactly("deviceClassName: ascend-npu, count: " + count);
    }

    public static Claim vnpu(String template) {
        return exactly("deviceClassName: ascend-vnpu, " + where("npu.template == '" + template + "'"));
    }

    public static Claim share(String capacities) {
        return exactly("deviceClassName: ascend-share, capacity: {requests: {" + capacities + "}}");
    }

    /** A {@code selectors} field. In the condition, {@code npu.} and {@code size.} are the attributes and capacities. */
    public static String where(String condition) {
        String expression = condition
                .replace("npu.", "device.attributes['@'].")
                .replace("size.", "device.capacity['@'].")
                .replace("@", Driver.NAME);
        return "selectors: [{cel: {expression: \"" + expression + "\"}}]";
    }

    public static String config(String fields) {
        return "config: [{opaque: {driver: %s, parameters: {apiVersion: %s, %s}}}]"
                .formatted(Driver.NAME, Driver.API_VERSION, fields);
    }

    public Claim configured(String fields) {
        return new Claim(requests, ", " + config(fields));
    }

    public String asClaim(String name) {
        return manifest("ResourceClaim", name, spec());
    }

    public String asTemplate(String name) {
        return manifest("ResourceClaimTemplate", name, "{spec: " + spec() + "}");
    }

    /** A template, and idle pods that each get a claim from it. */
    public String withIdlePods(String... pods) {
        return Stream.concat(
                        Stream.of(asTemplate(pods[0])),
                        Stream.of(pods).map(pod -> Pods.idle(pod, "resourceClaimTemplateName: " + pods[0])))
                .collect(joining("\n---\n"));
    }

    private String spec() {
        return "{devices: {requests: " + requests + extra + "}}";
    }

    private static String manifest(String kind, String name, String spec) {
        return "apiVersion: resource.k8s.io/v1\nkind: %s\nmetadata: {name: %s}\nspec: %s\n".formatted(kind, name, spec);
    }
}
