package io.ascenddra.cli.convert;

import io.ascenddra.translation.pod.PodTemplates;
import io.ascenddra.translation.vendor.ResourceNames;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Reports each legacy resource that a converted manifest still names, with its field and the remedy. */
record Leftovers(ResourceNames names, Consumer<String> report) {
    /** Their keys look like resources, and are none. */
    private static final Set<String> NO_RESOURCES =
            Set.of("annotations", "labels", "matchLabels", "nodeSelector", "status");

    /** Argo's manifests inside a string, and the resources of Kueue's quotas. */
    private static final Set<String> NAMES_IN_VALUE = Set.of("podSpecPatch", "manifest", "coveredResources");

    private static final Pattern QUALIFIED_NAME = Pattern.compile("[\\w.-]{1,253}/[\\w.-]{1,63}");

    private static final String BY_HAND = "rewrite it by hand, or keep it and have its pods translated";

    void find(JsonNode object) {
        visit(object, new ArrayDeque<>());
    }

    private void visit(JsonNode node, Deque<String> path) {
        // A component of KServe has its labels beside its pod's fields.
        if (PodTemplates.optsOut(node) || PodTemplates.isOptOut(node.path("labels"))) {
            return;
        }
        if (node.isArray()) {
            for (int i = 0; i < node.size(); i++) {
                visitChild("[" + i + "]", node.get(i), path);
            }
        }
        node.forEachEntry((key, value) -> {
            check(key, value, path);
            if (!NO_RESOURCES.contains(key)) {
                visitChild("." + key, value, path);
            }
        });
    }

    private void visitChild(String step, JsonNode child, Deque<String> path) {
        path.addLast(step);
        visit(child, path);
        path.removeLast();
    }

    private void check(String key, JsonNode value, Deque<String> path) {
        String parent = path.isEmpty() ? "" : path.getLast();
        boolean asksForNone = Set.of(".limits", ".requests").contains(parent)
                && value.asString("").equals("0");
        if (parent.equals(".hard") && names.has(key.replaceFirst("^(requests|limits)[.]", ""))) {
            left(
                    path,
                    key,
                    "it counts a claim only while the namespace has none of the keys npu.ascend-dra.io/cards, cores and memory, so replace it with those");
        } else if (names.has(key) && !asksForNone) {
            left(path, key, BY_HAND);
        } else if (NAMES_IN_VALUE.contains(key)) {
            QUALIFIED_NAME
                    .matcher(value.isString() ? value.asString() : value.toString())
                    .results()
                    .map(MatchResult::group)
                    .filter(names::has)
                    .distinct()
                    .forEach(name -> left(path, name + " in " + key, BY_HAND));
        }
    }

    private void left(Deque<String> path, String what, String remedy) {
        report.accept("%s still has %s; %s".formatted(String.join("", path).replaceFirst("^[.]", ""), what, remedy));
    }
}
