package io.ascenddra.test.docs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.api.input.StrictReader;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The YAML documents of a guide that it assigns to a test. */
public record Guide(List<JsonNode> documents) {
    public static Guide read(String name) {
        return read(name, "ExamplesIT");
    }

    public static Guide read(String name, String test) {
        return new Guide(Example.assignedTo(test, "docs/guides/" + name + ".md").stream()
                .flatMap(block -> Stream.of(block.split("(?m)^---\n")))
                .map(document -> StrictReader.parse(document.getBytes(UTF_8)))
                .toList());
    }

    /** The first value of this key, at any depth. */
    public ObjectNode find(String key) {
        return (ObjectNode) documents.stream()
                .flatMap(document -> document.findValues(key).stream())
                .findFirst()
                .orElseThrow();
    }

    /** The manifests of these kinds. */
    public String[] manifests(String... kinds) {
        return documents.stream()
                .filter(document ->
                        List.of(kinds).contains(document.path("kind").asString("")))
                .map(Guide::manifest)
                .toArray(String[]::new);
    }

    /** Makes each container allocate this much on each of its devices, and need no more of the node than that. */
    public Guide withNpuBurn(String memory) {
        documents.stream()
                .flatMap(document -> document.findValues("containers").stream())
                .flatMap(JsonNode::valueStream)
                .forEach(container -> useNpuBurn((ObjectNode) container, memory));
        return this;
    }

    public static ObjectNode useNpuBurn(ObjectNode container, String memory) {
        container.put("image", "ascend-dra/workload:dev").remove("readinessProbe");
        container.putPOJO("args", List.of("npu-burn", "--hold", "--seconds", "0", "--alloc", memory));
        container.withObject("/resources").retain("claims");
        return container;
    }

    public static String pod(String name, JsonNode spec) {
        ObjectNode pod =
                JsonMapper.shared().createObjectNode().put("apiVersion", "v1").put("kind", "Pod");
        pod.putObject("metadata").put("name", name);
        return manifest(pod.set("spec", spec));
    }

    /** Without the marker, kubectl would read a stream that starts with a brace as JSON only. */
    private static String manifest(JsonNode object) {
        return "---\n" + object;
    }
}
