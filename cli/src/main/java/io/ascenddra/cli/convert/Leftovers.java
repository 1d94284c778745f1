package io.ascenddra.cli.convert;

import io.ascenddra.translation.pod.PodTemplates;
import io.ascenddra.translation.vendor.ResourceNames;
import io.ascenddra.translation.vendor.VendorKeys;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reports each legacy resource that a converted manifest still names, even if misspelt, with its field and the remedy. */
record Leftovers(ResourceNames names, String remedy, Consumer<String> report) {
    /** Their keys look like resources, and are none. */
    private static final Set<String> NO_RESOURCES =
            Set.of("annotations", "labels", "matchLabels", "nodeSelector", "status");

    private static final Pattern KEY = Pattern.compile("(?<![\\w.-])([\\w.-]{1,253}+/[\\w.-]{1,63}+)[\"']?\\s*+:");

    static final String BY_HAND = "rewrite it by hand, or keep it and have its pods translated";
    static final String CLUSTER_WIDE =
            "a ResourceClaimTemplate serves one namespace, so keep it and have its pods translated";
    static final String NO_CLAIMS =
            "an AscendJob has no field for claims, and its operator counts ranks by that resource, so keep it and have its pods translated";

    /** The keys with a slash in a manifest that is held in a string, as in a ConfigMap or an Argo patch. */
    static Stream<String> keysIn(String text) {
        return KEY.matcher(text).results().map(found -> found.group(1)).distinct();
    }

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
        } else if (key.contains("/") && !asksForNone) {
            leftIfLegacy(path, parent.equals(".hard") ? key.replaceFirst("^(requests|limits)[.]", "") : key, "");
        }
        // Kueue's quotas list their resources as values.
        Stream<String> inValue = key.equals("coveredResources")
                ? value.valueStream().map(name -> name.asString(""))
                : keysIn(value.isString() ? value.asString() : "");
        inValue.forEach(name -> leftIfLegacy(path, name, " in " + key));
    }

    private void leftIfLegacy(Deque<String> path, String name, String where) {
        if (names.has(name)) {
            left(path, name + where, remedy);
        } else if (names.resembles(name) && !VendorKeys.isAnnotation(name)) {
            left(path, name + where, "that resource is unknown, and the nearest is " + names.nearest(name));
        }
    }

    private void left(Deque<String> path, String what, String advice) {
        report.accept("%s still has %s; %s".formatted(String.join("", path).replaceFirst("^[.]", ""), what, advice));
    }
}
