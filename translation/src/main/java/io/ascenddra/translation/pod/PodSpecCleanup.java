package io.ascenddra.translation.pod;

import io.ascenddra.api.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Removes or warns of the pod fields that were meant for another device plugin and would now block or mislead the pod.
 */
public final class PodSpecCleanup {
    public static final String HAMI_SCHEDULER = "hami-scheduler";
    public static final String VOLCANO = "volcano";

    private static final String DEFAULT_SCHEDULER = "default-scheduler";

    /** These are installed and removed with a device plugin. Any other is the user's own choice, and is never replaced. */
    private static final Set<String> PLUGINS_SCHEDULERS = Set.of(HAMI_SCHEDULER, VOLCANO);

    private PodSpecCleanup() {}

    /** Modifies the pod, and returns a warning for each such field. */
    public static List<String> clear(ObjectNode pod, Predicate<String> schedulerIsThere) {
        List<String> warnings = new ArrayList<>();
        ObjectNode spec = pod.withObjectProperty("spec");
        String scheduler = spec.path("schedulerName").asString("");
        if (PLUGINS_SCHEDULERS.contains(scheduler) && !schedulerIsThere.test(scheduler)) {
            spec.put("schedulerName", DEFAULT_SCHEDULER);
            warnings.add(
                    "schedulerName: %s was not found, so %s takes its place; to keep it, list it in settings.legacy.schedulers"
                            .formatted(scheduler, DEFAULT_SCHEDULER));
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

    public static Translation refuseNodeName(Translation translation) {
        refuseNodeName(translation.pod());
        return translation;
    }

    /** For a pod that is not stored yet. Only a scheduler allocates claims, and it never sees a pod that names its node. */
    public static void refuseNodeName(JsonNode pod) {
        String node = pod.at("/spec/nodeName").asString("");
        if (!node.isEmpty()) {
            throw new RefusedException(
                    "spec.nodeName bypasses the scheduler, which allocates the NPUs; remove it, or use nodeSelector: {kubernetes.io/hostname: %.253s} instead"
                            .formatted(node));
        }
    }

    /**
     * Volcano places a pod that requests nothing outside its gang and its queue's quota, and claims do not count as
     * requests. So this gives such a pod the least CPU request. It is not for a Job's template, where it would take the
     * place of a LimitRange's default.
     */
    public static void keepInVolcanoGang(ObjectNode pod) {
        if (pod.at("/spec/schedulerName").asString("").equals(VOLCANO)
                && requestsNothing(pod)
                && pod.at("/spec/containers/0") instanceof ObjectNode first) {
            ObjectNode resources =
                    first.get("resources") instanceof ObjectNode found ? found : first.putObject("resources");
            resources.putObject("requests").put("cpu", "1m");
        }
    }

    private static boolean requestsNothing(ObjectNode pod) {
        return PodTemplates.containers(pod).stream()
                .allMatch(container -> container.at("/resources/requests").isEmpty()
                        && container.at("/resources/limits").isEmpty());
    }
}
