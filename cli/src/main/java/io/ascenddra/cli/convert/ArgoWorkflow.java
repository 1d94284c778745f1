package io.ascenddra.cli.convert;

import io.ascenddra.translation.pod.PodTemplates;
import io.ascenddra.translation.vendor.ResourceNames;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An Argo template has containers, but no pod spec. The pod's claims go into its {@code podSpecPatch}, since only the
 * newest releases have a field for them. A patch may hold Argo's variables, so it is extended as text.
 *
 * @param workflow the workflow's spec
 */
record ArgoWorkflow(JsonNode owner, JsonNode workflow, ResourceNames names) {
    private static final String PATCH = "podSpecPatch";
    private static final Pattern JSON_START = Pattern.compile("\\s*+\\{(?=\\s*+\")");
    private static final Pattern YAML_START = Pattern.compile("\\n*+\\w++:");

    /** Passes each template's field and its pod to {@code change}, and writes back what that changes. */
    static void forEachPod(JsonNode object, ResourceNames names, BiConsumer<String, ObjectNode> change) {
        if (object.path("apiVersion").asString("").startsWith("argoproj.io/")) {
            String spec = object.path("kind").asString("").equals("CronWorkflow") ? "/spec/workflowSpec" : "/spec";
            new ArgoWorkflow(object, object.at(spec), names)
                    .visit(object.at(spec + "/templates"), spec + "/templates", change);
        }
    }

    /** Steps and tasks can hold templates {@code inline}. */
    private void visit(JsonNode node, String pointer, BiConsumer<String, ObjectNode> change) {
        if (node instanceof ObjectNode template) {
            convert(template, PodTemplates.field(pointer), change);
            Stream.of("/steps", "/dag/tasks", "/inline")
                    .forEach(field -> visit(node.at(field), pointer + field, change));
        } else if (node.isArray()) {
            IntStream.range(0, node.size()).forEach(nth -> visit(node.get(nth), pointer + "/" + nth, change));
        }
    }

    private void convert(ObjectNode template, String field, BiConsumer<String, ObjectNode> change) {
        JsonNode defaults = workflow.path("templateDefaults");
        String patch =
                (template.hasNonNull(PATCH) ? template : defaults).path(PATCH).asString("");
        List<ObjectNode> running = objects(Stream.of(
                        Stream.of(template.path("container"), template.path("script")),
                        template.at("/containerSet/containers").valueStream(),
                        template.path("sidecars").valueStream())
                .flatMap(Function.identity()));
        if (running.isEmpty() || !canExtend(patch)) {
            return;
        }
        List<ObjectNode> init = objects(template.path("initContainers").valueStream());
        ObjectNode pod = podOf(template, init, running);
        ObjectNode before = pod.deepCopy();
        change.accept(field, pod);
        if (pod.equals(before)) {
            return;
        }
        Iterator<ObjectNode> changed = PodTemplates.containers(pod).iterator();
        Stream.concat(init.stream(), running.stream())
                .forEach(container -> Optional.ofNullable(changed.next().get("resources"))
                        .ifPresent(resources -> container.set("resources", resources)));
        if (!pod.at("/spec/schedulerName").equals(before.at("/spec/schedulerName"))) {
            template.set("schedulerName", pod.at("/spec/schedulerName"));
        }
        ArrayNode added = template.arrayNode();
        pod.at("/spec/resourceClaims")
                .valueStream()
                .skip(before.at("/spec/resourceClaims").size())
                .forEach(added::add);
        template.put(PATCH, extended(patch, added));
    }

    /** Not if a patch or the defaults hold claims or a part of the request, as only Argo can merge those. */
    private boolean canExtend(String patch) {
        String merged = String.join(
                "\n",
                patch,
                workflow.path(PATCH).asString(""),
                workflow.path("templateDefaults").toString().replace("\\", ""));
        return (patch.isBlank()
                        || JSON_START.matcher(patch).lookingAt()
                        || YAML_START.matcher(patch).lookingAt())
                && !merged.contains("resourceClaims")
                && Leftovers.keysIn(merged).noneMatch(names::resembles);
    }

    private static String extended(String patch, ArrayNode claims) {
        if (patch.isBlank()) {
            return "{\"resourceClaims\":" + claims + "}";
        }
        return JSON_START.matcher(patch).lookingAt()
                ? "{\"resourceClaims\":" + claims + "," + patch.stripLeading().substring(1)
                : "resourceClaims: " + claims + "\n" + patch;
    }

    private ObjectNode podOf(ObjectNode template, List<ObjectNode> init, List<ObjectNode> running) {
        ObjectNode pod = PodTemplates.withMetadata(List.of(
                workflow.path("podMetadata"), workflow.at("/templateDefaults/metadata"), template.path("metadata")));
        ObjectNode spec = pod.putObject("spec");
        for (String field : List.of("schedulerName", "resourceClaims")) {
            Stream.of(template, workflow.path("templateDefaults"), workflow)
                    .filter(source -> source.hasNonNull(field))
                    .findFirst()
                    .ifPresent(source -> spec.set(field, source.get(field).deepCopy()));
        }
        init.forEach(container -> spec.withArrayProperty("initContainers").add(container.deepCopy()));
        for (ObjectNode container : running) {
            ObjectNode copy = container.deepCopy();
            copy.putIfAbsent("name", copy.stringNode("main"));
            spec.withArrayProperty("containers").add(copy);
        }
        return PodTemplates.withLabelsOf(owner, pod);
    }

    private static List<ObjectNode> objects(Stream<JsonNode> nodes) {
        return nodes.filter(JsonNode::isObject).map(ObjectNode.class::cast).toList();
    }
}
