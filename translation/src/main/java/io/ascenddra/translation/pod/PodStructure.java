package io.ascenddra.translation.pod;

import io.ascenddra.api.RefusedException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * Checks the parts of a pod that translation edits. A mutating webhook runs before the API server validates a pod, and
 * a file or a custom workload may never have been validated.
 */
public final class PodStructure {
    private PodStructure() {}

    public static void check(JsonNode pod) {
        List.of("/metadata", "/metadata/annotations", "/metadata/labels", "/spec")
                .forEach(field -> requireMapping(pod, field));
        List.of("/spec/containers", "/spec/initContainers", "/spec/resourceClaims")
                .forEach(field -> requireList(pod, field));
        Set<String> names = new HashSet<>();
        for (JsonNode container : PodTemplates.containers(pod)) {
            String name = container.path("name").asString("");
            if (!names.add(name)) {
                throw new RefusedException(
                        "two containers are named '%s'; give each a name of its own".formatted(name));
            }
            try {
                List.of("/resources", "/resources/requests", "/resources/limits")
                        .forEach(field -> requireMapping(container, field));
                requireList(container, "/resources/claims");
            } catch (RefusedException e) {
                throw e.in("container " + name);
            }
        }
    }

    private static void requireMapping(JsonNode parent, String pointer) {
        if (isSet(parent.at(pointer)) && !parent.at(pointer).isObject()) {
            throw new RefusedException(PodTemplates.field(pointer) + " must be a mapping");
        }
    }

    private static void requireList(JsonNode parent, String pointer) {
        if (isSet(parent.at(pointer)) && !parent.at(pointer).isArray()) {
            throw new RefusedException(PodTemplates.field(pointer) + " must be a list");
        }
    }

    private static boolean isSet(JsonNode value) {
        return !value.isMissingNode() && !value.isNull();
    }
}
