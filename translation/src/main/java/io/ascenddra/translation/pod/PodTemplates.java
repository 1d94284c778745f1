package io.ascenddra.translation.pod;

import static java.util.stream.Collectors.joining;

import io.ascenddra.api.Driver;
import io.ascenddra.translation.vendor.VendorAnnotations;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Finds the pod templates in a manifest. Any object with {@code spec.containers} counts, so that custom workloads are
 * covered.
 */
public final class PodTemplates {
    private PodTemplates() {}

    /**
     * The templates by JSON pointer, which is empty for a Pod. They are not copies: changing one changes the manifest.
     */
    public static Map<String, ObjectNode> in(JsonNode object) {
        Map<String, ObjectNode> found = new LinkedHashMap<>();
        collect(object, new ArrayDeque<>(), found);
        return found;
    }

    /** All containers of the pod, init containers first. */
    public static List<ObjectNode> containers(JsonNode pod) {
        return Stream.of("/spec/initContainers", "/spec/containers")
                .flatMap(list -> pod.at(list).valueStream())
                .filter(JsonNode::isObject)
                .map(ObjectNode.class::cast)
                .toList();
    }

    /** Turns a JSON pointer such as {@code /spec/tasks/0} into a field path such as {@code spec.tasks[0]}. */
    public static String field(String pointer) {
        return pointer.replaceAll("/(\\d+)", "[$1]").replace('/', '.').replaceFirst("^\\.", "");
    }

    /** Returns a copy of a pod template with what {@link VendorAnnotations#sizing} finds on its owner as labels, unless it has its own. */
    public static ObjectNode withLabelsOf(JsonNode owner, ObjectNode template) {
        ObjectNode pod = template.deepCopy();
        Map<String, String> inherited = VendorAnnotations.sizing(owner);
        inherited.keySet().removeAll(VendorAnnotations.sizing(pod).keySet());
        if (!inherited.isEmpty()) {
            PodStructure.check(pod);
            inherited.forEach(pod.withObject("/metadata/labels")::put);
        }
        return pod;
    }

    /** A pod with no spec, and with the {@code labels} and {@code annotations} of all these objects. The last one wins. */
    public static ObjectNode withMetadata(List<JsonNode> sources) {
        ObjectNode pod = JsonMapper.shared().createObjectNode();
        for (String field : List.of("labels", "annotations")) {
            ObjectNode merged = pod.withObjectProperty("metadata").putObject(field);
            sources.forEach(source -> source.path(field).forEachEntry(merged::set));
        }
        return pod;
    }

    /** Whether the pod has the label that exempts it from translation. */
    public static boolean optsOut(JsonNode pod) {
        return isOptOut(pod.at("/metadata/labels"));
    }

    public static boolean isOptOut(JsonNode labels) {
        return labels.path(Driver.NAME + "/translate").asString("").equals("false");
    }

    /** Whether a pod or a workload names a LocalQueue. The pods of a queued Job do not. */
    public static boolean isQueuedByKueue(JsonNode object) {
        return object.at("/metadata/labels").has("kueue.x-k8s.io/queue-name");
    }

    /** Builds a pointer only for a pod: building one for every node would take quadratic time under a long key. */
    private static void collect(JsonNode node, Deque<String> path, Map<String, ObjectNode> found) {
        if (node instanceof ObjectNode object
                && node.path("spec").path("containers").isArray()) {
            found.put(
                    path.stream()
                            .map(key -> "/" + key.replace("~", "~0").replace("/", "~1"))
                            .collect(joining()),
                    object);
        } else if (node.isArray()) {
            for (int i = 0; i < node.size(); i++) {
                collectChild(Integer.toString(i), node.get(i), path, found);
            }
        } else {
            node.forEachEntry((key, value) -> collectChild(key, value, path, found));
        }
    }

    private static void collectChild(String key, JsonNode child, Deque<String> path, Map<String, ObjectNode> found) {
        path.addLast(key);
        collect(child, path, found);
        path.removeLast();
    }
}
