package io.ascenddra.controller;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.Driver;
import io.ascenddra.api.Serialization;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimStatus;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Claims, pods, and the classes that they name, from a line of YAML each. */
public final class TestClaims {
    public static final KubernetesSerialization YAML = Serialization.create();
    public static final DeviceMatcher MATCHER = new DeviceMatcher();
    public static final String UNSCHEDULABLE = "conditions: [{type: PodScheduled, status: 'False'}]";

    /** The classes {@code card}, {@code partition}, {@code share} and {@code spare}, and another driver's, {@code gpu}. */
    public static final RequestResolver RESOLVER = resolver(Map.of());

    private TestClaims() {}

    /** With the classes of {@link #RESOLVER}, and these by name. */
    public static RequestResolver resolver(Map<String, DeviceClass> more) {
        Map<String, DeviceClass> classes = new HashMap<>(more);
        List.of("card", "partition", "share", "spare", "gpu").forEach(type -> classes.put(type, deviceClass(type)));
        return new RequestResolver(
                MATCHER,
                Map.copyOf(Maps.transformEntries(
                        classes,
                        (name, deviceClass) -> NpuClass.of(deviceClass
                                .edit()
                                .editMetadata()
                                .withName(name)
                                .endMetadata()
                                .build()))));
    }

    /** With the parameters that are given, by their fields. */
    public static DeviceClass deviceClass(String type, String... parameters) {
        return classSelecting(
                        type.equals("gpu") ? "device.driver == 'gpu.example.com'" : "npu.type == '" + type + "'",
                        parameters)
                .edit()
                .editMetadata()
                .withName(type)
                .endMetadata()
                .build();
    }

    public static DeviceClass classSelecting(String condition, String... parameters) {
        return YAML.unmarshal(
                "metadata: {}\nspec: {%s, %s}".formatted(selectors(condition), config(parameters)), DeviceClass.class);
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
        return "deviceClassName: %s, count: %d, capacity: {requests: {%s}}, %s"
                .formatted(deviceClass, count, capacities, selectors(condition));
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
    public static ResourceClaim allocated(ResourceClaim claim, String node, String... devices) {
        List<String> results = Stream.of(devices)
                .map(device ->
                        "{request: npu, driver: npu.ascend-dra.io, pool: %s/npu-0, device: %s}".formatted(node, device))
                .toList();
        claim.setStatus(YAML.unmarshal("""
                allocation:
                  nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [%s]}]}]}
                  devices: {results: %s}
                """.formatted(node, results), ResourceClaimStatus.class));
        return claim;
    }

    /** Pod {@code ml/name}, which names the claim of the same name. */
    public static Pod pod(String name, String annotations, String spec, String status) {
        return YAML.unmarshal("""
                metadata: {namespace: ml, name: %1$s, uid: %1$s, annotations: {%2$s}}
                spec: {resourceClaims: [{name: npu, resourceClaimName: %1$s}], %3$s}
                status: {%4$s}
                """.formatted(name, annotations, spec, status), Pod.class);
    }

    public static PodDemand demand(Pod pod, ResourceClaim claim, RequestResolver resolver) {
        return resolver.resolve(PendingPod.of(pod).orElseThrow(), List.of(NpuClaim.of(claim)), new CostBudget());
    }

    private static String selectors(String condition) {
        return "selectors: [{cel: {expression: \"%s\"}}]"
                .formatted(condition.replaceAll("(?<!')npu\\.", "device.attributes['npu.ascend-dra.io']."));
    }
}
