package io.ascenddra.test.model;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.test.cluster.Cluster;
import java.util.List;
import java.util.Random;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Changes one field of an object at random, choosing among all the fields of the API server's own OpenAPI schema. */
final class SchemaMutator {
    private static final List<String> TEXTS = List.of(
            "",
            "a",
            "r0",
            "r0/a",
            "All",
            "ExactCount",
            "Exists",
            "In",
            "NoSchedule",
            "Always",
            "Pod",
            "true",
            "spread",
            "absent",
            "test-any",
            "test-share",
            "npu.ascend-dra.io",
            "npu.ascend-dra.io/index",
            "example.com/npu",
            "Terminating",
            "PriorityClass");
    private static final List<String> QUANTITIES = List.of("0", "1", "2", "-300", "500m", "1n", "7Gi", "8Ei", "1e30");
    private static final List<String> KEYS = List.of(
            "cores",
            "memory",
            "seats",
            "tenants",
            "cpu",
            "npu.ascend-dra.io/cores",
            "npu.ascend-dra.io/memory",
            "npu.ascend-dra.io/chip-packing",
            "resource.kubernetes.io/pod-claim-name",
            "example.com/npu",
            "deviceclass.resource.kubernetes.io/test-card",
            "limits.huawei.com/Ascend910");
    private static final List<Long> NUMBERS = List.of(0L, 1L, 2L, 33L, -1L, (long) Integer.MAX_VALUE, Long.MAX_VALUE);

    /** A pod has hundreds of other fields, which the driver never reads. */
    private static final Set<String> POD_FIELDS = Set.of(
            "affinity",
            "tolerations",
            "nodeSelector",
            "resourceClaims",
            "resources",
            "overhead",
            "schedulerName",
            "schedulingGates",
            "topologySpreadConstraints",
            "activeDeadlineSeconds",
            "containers",
            "initContainers",
            "restartPolicy",
            "securityContext");

    private final Random random;
    private final ObjectNode schemas = JsonMapper.shared().createObjectNode();

    SchemaMutator(Cluster cluster, Random random) {
        this.random = random;
        for (String group : List.of("api/v1", "apis/resource.k8s.io/v1")) {
            schemas.setAll((ObjectNode) JsonMapper.shared()
                    .readTree(cluster.kubectl("get", "--raw", "/openapi/v3/" + group))
                    .at("/components/schemas"));
        }
    }

    void mutate(ObjectNode object) {
        String group = object.path("apiVersion").asString().equals("v1") ? "core" : "resource";
        JsonNode fields = schemas.path("io.k8s.api.%s.v1.%s"
                        .formatted(group, object.path("kind").asString()))
                .path("properties");
        if (random.nextInt(8) == 0) {
            object.withObject("/metadata/annotations").put(pick(KEYS), pick(TEXTS));
        } else {
            mutate(object, "spec", fields.path("spec"));
        }
    }

    private void mutate(ObjectNode parent, String field, JsonNode declared) {
        JsonNode schema = resolve(declared);
        JsonNode value = parent.path(field);
        if (value.isArray() && !value.isEmpty()) {
            schema = resolve(schema.path("items"));
            value = value.get(random.nextInt(value.size()));
        }
        if (value instanceof ObjectNode inner && schema.has("properties") && random.nextInt(12) > 0) {
            List<String> present = inner.propertyNames().stream()
                    .filter(schema.path("properties")::has)
                    .toList();
            String next = pick(present.isEmpty() || random.nextInt(3) == 0 ? fieldsOf(schema) : present);
            mutate(inner, next, schema.path("properties").path(next));
        } else if (random.nextInt(4) == 0) {
            parent.remove(field);
        } else {
            parent.set(field, generate(declared, 4));
        }
    }

    private JsonNode generate(JsonNode declared, int depth) {
        JsonNode schema = resolve(declared);
        JsonNodeFactory json = JsonNodeFactory.instance;
        return switch (schema.path("type").asString("")) {
            case "array" ->
                random.nextInt(4) == 0 ? json.arrayNode() : json.arrayNode().add(generate(schema.path("items"), depth));
            case "object" -> generateObject(schema, depth);
            case "integer" -> json.numberNode(pick(NUMBERS));
            case "boolean" -> json.booleanNode(random.nextBoolean());
            case "string" ->
                json.stringNode(pick(
                        schema.has("enum")
                                ? schema.path("enum")
                                        .valueStream()
                                        .map(JsonNode::asString)
                                        .toList()
                                : TEXTS));
            default -> json.stringNode(pick(QUANTITIES));
        };
    }

    private ObjectNode generateObject(JsonNode schema, int depth) {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        if (schema.has("additionalProperties")) {
            return object.set(pick(KEYS), generate(schema.path("additionalProperties"), depth));
        }
        Set<String> required =
                schema.path("required").valueStream().map(JsonNode::asString).collect(toSet());
        for (String field : schema.path("properties").propertyNames()) {
            if (required.contains(field) || (depth > 0 && random.nextInt(3) == 0)) {
                object.set(field, generate(schema.path("properties").path(field), depth - 1));
            }
        }
        return object;
    }

    private static List<String> fieldsOf(JsonNode schema) {
        List<String> all = List.copyOf(schema.path("properties").propertyNames());
        return all.contains("containers") || all.contains("image")
                ? all.stream().filter(POD_FIELDS::contains).toList()
                : all;
    }

    private JsonNode resolve(JsonNode declared) {
        String reference = (declared.has("allOf") ? declared.at("/allOf/0") : declared)
                .path("$ref")
                .asString("");
        return reference.isEmpty() ? declared : schemas.path(reference.substring(reference.lastIndexOf('/') + 1));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
