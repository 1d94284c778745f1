package io.ascenddra.translation.pod;

import io.ascenddra.api.Driver;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds the pods in a manifest: anything with {@code spec.containers}, so that every kind of workload is covered. */
public final class PodTemplates {
    private PodTemplates() {}

    /** The object's own nodes, by their JSON pointer; a Pod's is empty. */
    public static Map<String, ObjectNode> in(JsonNode object) {
        Map<String, ObjectNode> found = new LinkedHashMap<>();
        collect(object, "", found);
        return found;
    }

    /** Init containers first. */
    public static List<ObjectNode> containers(JsonNode pod) {
        return Stream.of("/spec/initContainers", "/spec/containers")
                .flatMap(list -> pod.at(list).valueStream())
                .filter(JsonNode::isObject)
                .map(ObjectNode.class::cast)
                .toList();
    }

    /** {@code /spec/tasks/0} as people write it: {@code spec.tasks[0]}. */
    public static String field(String pointer) {
        return pointer.replaceAll("/(\\d+)", "[$1]").replace('/', '.').replaceFirst("^\\.", "");
    }

    /** Whether it has the label that leaves it to its old plugin. */
    public static boolean optsOut(JsonNode pod) {
        return pod.at("/metadata/labels")
                .path(Driver.NAME + "/translate")
                .asString("")
                .equals("false");
    }

    private static void collect(JsonNode node, String pointer, Map<String, ObjectNode> found) {
        if (node instanceof ObjectNode object && node.at("/spec/containers").isArray()) {
            found.put(pointer, object);
        } else if (node.isArray()) {
            for (int i = 0; i < node.size(); i++) {
                collect(node.get(i), pointer + "/" + i, found);
            }
        } else {
            node.forEachEntry((key, value) ->
                    collect(value, pointer + "/" + key.replace("~", "~0").replace("/", "~1"), found));
        }
    }
}
