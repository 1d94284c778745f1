package io.ascenddra.controller;

import static java.util.stream.Collectors.joining;

import io.ascenddra.allocation.request.RequestResolver;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimStatus;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.stream.Stream;

/** Claims, and the classes that they name, from a line of YAML each. */
public final class TestClaims {
    public static final KubernetesSerialization YAML = new KubernetesSerialization();
    public static final SelectorEvaluator SELECTORS = new SelectorEvaluator();

    /** The classes {@code card}, {@code partition} and {@code share}, and another driver's, {@code gpu}. */
    public static final RequestResolver CLASSES = new RequestResolver(SELECTORS, name -> deviceClass(name, ""));

    private TestClaims() {}

    /** With the parameters that are given, by their fields. */
    public static DeviceClass deviceClass(String type, String... parameters) {
        String expression = type.equals("gpu")
                ? "device.driver == 'gpu.example.com'"
                : "device.attributes['npu.ascend-dra.io'].type == '" + type + "'";
        return YAML.unmarshal(
                "spec: {selectors: [{cel: {expression: \"%s\"}}], %s}".formatted(expression, config(parameters)),
                DeviceClass.class);
    }

    public static String config(String... parameters) {
        return Stream.of(parameters)
                .filter(fields -> !fields.isEmpty())
                .map(fields -> "{opaque: {driver: %s, parameters: {apiVersion: %s, %s}}}"
                        .formatted(Driver.NAME, Driver.API_VERSION, fields))
                .collect(joining(", ", "config: [", "]"));
    }

    /** The fields of a request for {@code count} devices; {@code npu.} stands for the attributes in the condition. */
    public static String ask(String deviceClass, int count, String capacities, String condition) {
        return "deviceClassName: %s, count: %d, capacity: {requests: {%s}}, selectors: [{cel: {expression: \"%s\"}}]"
                .formatted(
                        deviceClass,
                        count,
                        capacities,
                        condition.replace("npu.", "device.attributes['npu.ascend-dra.io']."));
    }

    /** Claim {@code ml/name}, with one request. */
    public static ResourceClaim claim(String name, String ask) {
        return claimOf(name, "requests: [{name: npu, exactly: {" + ask + "}}]");
    }

    public static ResourceClaim claimOf(String name, String devices) {
        return YAML.unmarshal(
                "metadata: {namespace: ml, name: %s, uid: %s}\nspec: {devices: {%s}}".formatted(name, name, devices),
                ResourceClaim.class);
    }

    /** The same claim, given a device of the node. */
    public static ResourceClaim allocated(ResourceClaim claim, String node, String device) {
        return claim.edit()
                .withStatus(YAML.unmarshal("""
                        allocation:
                          nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [%s]}]}]}
                          devices: {results: [{request: npu, driver: npu.ascend-dra.io, pool: %s/npu-0, device: %s}]}
                        """.formatted(node, node, device), ResourceClaimStatus.class))
                .build();
    }
}
