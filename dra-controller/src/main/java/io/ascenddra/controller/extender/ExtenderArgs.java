package io.ascenddra.controller.extender;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.ascenddra.api.RefusedException;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a scheduler posts to its extender, in either protocol. Go gives a field without a tag its own name, hence the
 * capitals. Everything else is skipped unread: Volcano sends each node with all of its pods.
 *
 * @param pod from kube-scheduler, with {@code nodeNames} if it is told that the extender knows the nodes, and otherwise
 *     {@code nodeList}
 * @param task from Volcano, with {@code nodeInfos}
 */
@JsonIgnoreProperties(ignoreUnknown = true)
record ExtenderArgs(
        @JsonProperty("Pod") @Nullable Pod pod,
        @JsonProperty("NodeNames") @Nullable List<String> nodeNames,
        @JsonProperty("Nodes") @Nullable NodeList nodeList,
        @JsonProperty("task") @Nullable Task task,
        @JsonProperty("nodes") @Nullable List<Named> nodeInfos) {

    /** The most that kube-scheduler's protocol allows. */
    private static final int BEST = 10;

    /** Volcano has no weight for an extender. This is what kube-scheduler makes of a point in the shipped configuration. */
    private static final int VOLCANO_POINT = 250;

    @JsonIgnoreProperties(ignoreUnknown = true)
    record Task(@JsonProperty("Pod") @Nullable Pod pod) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    record NodeList(@Nullable List<Item> items) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    record Item(@Nullable Named metadata) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    record Named(@JsonAlias("Name") @Nullable String name) {}

    Pod subject() {
        Pod subject = task == null ? pod : task.pod();
        if (subject == null || subject.getMetadata() == null || subject.getSpec() == null) {
            throw new RefusedException(
                    "it has no pod; send kube-scheduler's ExtenderArgs or Volcano's PrioritizeRequest");
        }
        return subject;
    }

    List<String> nodes() {
        Stream<Named> items =
                each(nodeList == null ? null : nodeList.items()).flatMap(item -> Stream.ofNullable(item.metadata()));
        Stream<String> named = Stream.concat(items, each(nodeInfos)).flatMap(node -> Stream.ofNullable(node.name()));
        return Stream.concat(each(nodeNames), named).distinct().toList();
    }

    /** Scores go by rank, since eleven steps are too few to carry a measure of fullness. */
    Object answer(List<String> bestFirst) {
        Map<String, Integer> scores = new LinkedHashMap<>();
        nodes().forEach(node -> scores.put(node, 0));
        for (int rank = 0; rank < Math.min(BEST, bestFirst.size()); rank++) {
            scores.put(bestFirst.get(rank), BEST - rank);
        }
        if (task != null) {
            scores.replaceAll((node, score) -> score * VOLCANO_POINT);
            return Map.of("nodeScore", scores, "errorMessage", "");
        }
        return scores.entrySet().stream()
                .map(score -> Map.of("Host", score.getKey(), "Score", score.getValue()))
                .toList();
    }

    private static <T> Stream<T> each(@Nullable List<T> list) {
        return Stream.ofNullable(list).flatMap(List::stream).filter(Objects::nonNull);
    }
}
