package io.ascenddra.translation.pod;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import tools.jackson.databind.node.ObjectNode;

/**
 * Removes or warns of the pod fields that were meant for another device plugin and would now block or mislead the pod.
 */
public final class PodSpecCleanup {
    private static final String DEFAULT_SCHEDULER = "default-scheduler";

    private PodSpecCleanup() {}

    /** Modifies the pod, and returns a warning for each such field. */
    public static List<String> clear(ObjectNode pod, Predicate<String> schedulerIsThere) {
        List<String> warnings = new ArrayList<>();
        ObjectNode spec = pod.withObjectProperty("spec");
        String scheduler = spec.path("schedulerName").asString("");
        if (!scheduler.isEmpty() && !scheduler.equals(DEFAULT_SCHEDULER) && !schedulerIsThere.test(scheduler)) {
            spec.put("schedulerName", DEFAULT_SCHEDULER);
            warnings.add(
                    "schedulerName: %s was not found, so %s takes its place; to keep it, list it in settings.legacy.schedulers"
                            .formatted(scheduler, DEFAULT_SCHEDULER));
        }
        if (spec.path("schedulerName").asString("").equals("volcano") && requestsNothing(pod)) {
            warnings.add(
                    "with its NPUs as claims, the pod requests nothing, so Volcano places it outside its gang and its queue's quota; add a cpu or memory request");
        }
        if (spec.path("runtimeClassName").asString("").equals("ascend")) {
            // Kubernetes has copied the class's overhead into the pod, and refuses an overhead without a class.
            spec.remove(List.of("runtimeClassName", "overhead"));
            warnings.add(
                    "runtimeClassName: ascend was removed, as claims need no vendor runtime and the node may have none");
        }
        for (ObjectNode container : PodTemplates.containers(pod)) {
            boolean setsDevices = container
                    .path("env")
                    .valueStream()
                    .anyMatch(variable -> variable.path("name").asString("").equals("ASCEND_VISIBLE_DEVICES"));
            if (setsDevices && container.at("/resources/claims").isArray()) {
                warnings.add(
                        "container %s: ASCEND_VISIBLE_DEVICES will read void; the container sees only its own chips, numbered from 0"
                                .formatted(container.path("name").asString("")));
            }
        }
        return warnings;
    }

    private static boolean requestsNothing(ObjectNode pod) {
        return PodTemplates.containers(pod).stream()
                .allMatch(container -> container.at("/resources/requests").isEmpty()
                        && container.at("/resources/limits").isEmpty());
    }
}
