package io.ascenddra.cli.convert;

import io.ascenddra.api.RefusedException;
import io.ascenddra.translation.pod.PodTemplates;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** KServe has no pod templates. A component has a pod's fields beside its labels, and a predictor's {@code model} is one more container. */
final class KServe {
    /** The fields of a component that are its main container. It has at most one. */
    private static final List<String> MAIN_CONTAINERS = List.of(
            "model",
            "huggingface",
            "pytorch",
            "triton",
            "tensorflow",
            "onnx",
            "sklearn",
            "xgboost",
            "lightgbm",
            "paddle",
            "pmml",
            "art");

    private KServe() {}

    static boolean owns(JsonNode object) {
        return object.path("apiVersion").asString("").startsWith("serving.kserve.io/");
    }

    /** Passes each component's field and its pod to {@code change}, and writes back what that changes. */
    static void forEachPod(JsonNode object, BiConsumer<String, ObjectNode> change) {
        List<String> pointers =
                switch (object.path("kind").asString("")) {
                    case "InferenceService" -> List.of("/spec/predictor", "/spec/transformer", "/spec/explainer");
                    case "LLMInferenceService" ->
                        List.of("/spec/template", "/spec/worker", "/spec/prefill/template", "/spec/prefill/worker");
                    case "ServingRuntime" -> List.of("/spec");
                    default -> List.of();
                };
        for (String pointer : pointers) {
            // With a workerSpec, KServe divides the model by the containers' limits, so those must stay.
            if (object.at(pointer) instanceof ObjectNode component && !component.hasNonNull("workerSpec")) {
                String field = PodTemplates.field(pointer);
                if (component.hasNonNull("containers")
                        && !component.get("containers").isArray()) {
                    throw new RefusedException(field + ".containers must be a list");
                }
                ObjectNode pod = podOf(
                        List.of(
                                object.path("metadata"),
                                object.at(JsonPointer.compile(pointer).head()),
                                component),
                        component);
                ObjectNode before = pod.deepCopy();
                change.accept(field, pod);
                if (!pod.equals(before)) {
                    writeBack(pod.withObjectProperty("spec"), component);
                }
            }
        }
    }

    private static ObjectNode podOf(List<JsonNode> metadata, ObjectNode component) {
        ObjectNode pod = PodTemplates.withMetadata(metadata);
        pod.set("spec", component.deepCopy());
        ArrayNode containers = pod.withObjectProperty("spec").putArray("containers");
        component.path("containers").forEach(container -> containers.add(container.deepCopy()));
        mainContainer(component)
                .ifPresent(main -> containers.add(main.deepCopy().put("name", "kserve-container")));
        return pod;
    }

    private static void writeBack(ObjectNode spec, ObjectNode component) {
        ArrayNode containers = spec.withArrayProperty("containers");
        mainContainer(spec).ifPresent(main -> {
            JsonNode changed = containers.remove(containers.size() - 1);
            if (changed.has("resources")) {
                main.set("resources", changed.get("resources"));
            }
        });
        if (containers.isEmpty()) {
            spec.remove("containers");
        }
        component.removeAll().setAll(spec);
    }

    private static Optional<ObjectNode> mainContainer(ObjectNode component) {
        return MAIN_CONTAINERS.stream()
                .map(component::path)
                .filter(JsonNode::isObject)
                .map(ObjectNode.class::cast)
                .findFirst();
    }
}
