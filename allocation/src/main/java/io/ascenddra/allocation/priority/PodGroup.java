package io.ascenddra.allocation.priority;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.Map;

/**
 * What is kept of a PodGroup of Volcano.
 *
 * @param minTaskMembers how many of the {@code minMember} pods each task has to provide
 */
public record PodGroup(String queue, int minMember, Map<String, Integer> minTaskMembers, boolean enqueued) {
    /** The scheduling gate that holds a pod of Volcano until it fits its Queue. */
    public static final String QUEUE_GATE = Driver.NAME + "/queue";

    public static PodGroup of(GenericKubernetesResource group) {
        Map<String, Number> tasks = requireNonNullElse(group.get("spec", "minTaskMember"), Map.of());
        return new PodGroup(
                requireNonNullElse(group.get("spec", "queue"), "default"),
                requireNonNullElse(group.<Number>get("spec", "minMember"), 1).intValue(),
                Map.copyOf(Maps.transformValues(tasks, Number::intValue)),
                !requireNonNullElse(group.<String>get("status", "phase"), "Pending")
                        .equals("Pending"));
    }
}
