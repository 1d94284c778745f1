package io.ascenddra.plugin;

import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.stream.Stream;

/** An allocated claim in namespace {@code ml}, whose UID is its name. Its parts are YAML. */
public record TestClaim(String name, List<String> requests, List<String> results, List<String> configs) {
    static final KubernetesSerialization YAML = new KubernetesSerialization();

    /** One request, {@code npu}, that got these devices. */
    public static TestClaim of(String name, String... devices) {
        return new TestClaim(name, List.of(), List.of(), List.of()).and("npu", devices);
    }

    public static TestClaim share(String name, int chip, String capacities) {
        return consuming(name, "share-" + chip, capacities);
    }

    public static TestClaim spare(String name, int chip, String capacities) {
        return consuming(name, "spare-" + chip, capacities);
    }

    private static TestClaim consuming(String name, String device, String capacities) {
        String request = "{name: npu, exactly: {capacity: {requests: {%s}}}}".formatted(capacities);
        String result = result("npu", device + ", shareID: s-" + name + ", consumedCapacity: {" + capacities + "}");
        return new TestClaim(name, List.of(request), List.of(result), List.of());
    }

    public TestClaim and(String request, String... devices) {
        String[] names = request.split("/", 2);
        String spec = names.length == 1
                ? "{name: %s, exactly: {}}".formatted(request)
                : "{name: %s, firstAvailable: [{name: %s}]}".formatted(names[0], names[1]);
        return new TestClaim(
                name,
                plus(requests, Stream.of(spec)),
                plus(results, Stream.of(devices).map(device -> result(request, device))),
                configs);
    }

    public TestClaim configured(String source, String scope, String fields) {
        String config = "{source: %s, requests: [%s], opaque: {driver: %s, parameters: {apiVersion: %s, %s}}}"
                .formatted(source, scope, Driver.NAME, Driver.API_VERSION, fields);
        return new TestClaim(name, requests, results, plus(configs, Stream.of(config)));
    }

    public TestClaim configured(String fields) {
        return configured("FromClaim", "", fields);
    }

    ResourceClaim build() {
        String foreign = "{request: nic, driver: example.com, pool: p, device: card-0}";
        String yaml = """
                metadata: {namespace: ml, name: %s, uid: %s}
                spec: {devices: {requests: %s}}
                status:
                  reservedFor: [{resource: pods, name: p, uid: p}]
                  allocation:
                    devices: {results: %s, config: %s}
                    nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-1]}]}]}
                """.formatted(name, name, requests, plus(results, Stream.of(foreign)), configs);
        return YAML.unmarshal(yaml, ResourceClaim.class);
    }

    private static String result(String request, String device) {
        return "{request: %s, driver: %s, pool: node-1/npu-0, device: %s}".formatted(request, Driver.NAME, device);
    }

    private static List<String> plus(List<String> list, Stream<String> more) {
        return Stream.concat(list.stream(), more).toList();
    }
}
