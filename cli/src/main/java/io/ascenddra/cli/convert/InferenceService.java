package io.ascenddra.cli.convert;

import io.ascenddra.api.RefusedException;
import java.util.List;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** KServe has no pod templates. Each component has a pod's fields, and a predictor's {@code model} is one more container. */
final class InferenceService {
    private InferenceService() {}

    /** Passes each component's field and its pod to {@code change}, and writes back what that changes. */
    static void forEachPod(JsonNode object, BiConsumer<String, ObjectNode> change) {
        if (!object.path("apiVersion").asString("").startsWith("serving.kserve.io/")
                || !object.path("kind").asString("").equals("InferenceService")) {
            return;
        }
        for (String name : List.of("predictor", "transformer", "explainer")) {
            if (object.path("spec").path(name) instanceof ObjectNode component) {
                if (component.hasNonNull("containers")
                        && !component.get("containers").isArray()) {
                    throw new RefusedException("spec.%s.containers must be a list".formatted(name));
                }
                ObjectNode pod = podOf(object, component);
                ObjectNode before = pod.deepCopy();
                change.accept("spec." + name, pod);
                if (!pod.equals(before)) {
                    writeBack(pod.withObjectProperty("spec"), component);
                }
            }
        }
    }

    private static ObjectNode podOf(JsonNode service, ObjectNode component) {
        ObjectNode pod = component.objectNode();
        for (String field : List.of("labels", "annotations")) {
            ObjectNode merged = pod.withObjectProperty("metadata").putObject(field);
            service.path("metadata").path(field).forEachEntry(merged::set);
            component.path(field).forEachEntry(merged::set);
        }
        pod.set("spec", component.deepCopy());
        ArrayNode containers = pod.withObjectProperty("spec").putArray("containers");
        component.path("containers").forEach(container -> containers.add(container.deepCopy()));
        if (component.path("model") instanceof ObjectNode model) {
            containers.add(model.deepCopy().put("name", "kserve-container"));
        }
        return pod;
    }

    private static void writeBack(ObjectNode spec, ObjectNode component) {
        ArrayNode containers = spec.withArrayProperty("containers");
        if (spec.path("model") instanceof ObjectNode model) {
            JsonNode changed = containers.remove(containers.size() - 1);
            if (changed.has("resources")) {
                model.set("resources", changed.get("resources"));
            }
        }
        if (containers.isEmpty()) {
            spec.remove("containers");
        }
        component.removeAll().setAll(spec);
    }
}
