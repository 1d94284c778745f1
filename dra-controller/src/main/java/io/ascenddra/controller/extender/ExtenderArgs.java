package io.ascenddra.controller.extender;

import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.api.input.StrictReader;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a scheduler posts to its extender, in either protocol.
 *
 * @param fromVolcano true for Volcano's PrioritizeRequest, and false for kube-scheduler's ExtenderArgs
 */
record ExtenderArgs(Pod pod, List<String> nodes, boolean fromVolcano) {
    /** The most that kube-scheduler's protocol allows. */
    private static final int BEST = 10;

    /**
     * Volcano has no weight for an extender. This is the weight of one point in the shipped kube-scheduler
     * configuration.
     */
    private static final int VOLCANO_POINT = 250;

    /**
     * Empty for a pod with its own preferences: the scores are weighted to outweigh the scheduler's, and would override
     * them.
     */
    Optional<PendingPod> podToRank() {
        PodSpec spec = pod.getSpec();
        boolean hasPreferences = StrictReader.tree(spec.getAffinity() == null ? Map.of() : spec.getAffinity())
                                .findValue("preferredDuringSchedulingIgnoredDuringExecution")
                        != null
                || spec.getTopologySpreadConstraints().stream()
                        .anyMatch(rule -> "ScheduleAnyway".equals(rule.getWhenUnsatisfiable()));
        return PendingPod.of(pod)
                .filter(pending -> !hasPreferences || pending.packing().spreadsNodes());
    }

    /** Scores go by rank, since eleven steps are too few to carry a measure of fullness. */
    Object answer(List<String> bestFirst) {
        Map<String, Integer> scores = new LinkedHashMap<>();
        nodes.forEach(node -> scores.put(node, 0));
        for (int rank = 0; rank < Math.min(BEST, bestFirst.size()); rank++) {
            scores.put(bestFirst.get(rank), BEST - rank);
        }
        if (fromVolcano) {
            scores.replaceAll((node, score) -> score * VOLCANO_POINT);
            return Map.of("nodeScore", scores, "errorMessage", "");
        }
        return scores.entrySet().stream()
                .map(score -> Map.of("Host", score.getKey(), "Score", score.getValue()))
                .toList();
    }
}
