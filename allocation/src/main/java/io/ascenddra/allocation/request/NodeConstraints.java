package io.ascenddra.allocation.request;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that a pod may use, by its selectors, its tolerations and the claims that it has already. Room for its CPU
 * and memory, and affinity to other pods, are left to the scheduler: steering finds those out by trying.
 */
public record NodeConstraints(Map<String, String> labels, List<NodeSelector> selectors, List<Toleration> tolerations) {
    /** What decides whether a pod may use a node. */
    public interface Place {
        String name();

        Map<String, String> labels();

        List<Taint> taints();
    }

    public static NodeConstraints of(PodSpec pod, List<NodeSelector> ofClaims) {
        Optional<NodeSelector> required = Optional.ofNullable(pod.getAffinity())
                .map(affinity -> affinity.getNodeAffinity())
                .map(affinity -> affinity.getRequiredDuringSchedulingIgnoredDuringExecution());
        return new NodeConstraints(
                pod.getNodeSelector(),
                Stream.concat(required.stream(), ofClaims.stream()).toList(),
                pod.getTolerations());
    }

    public boolean includes(Place node) {
        return node.labels().entrySet().containsAll(labels.entrySet())
                && selectors.stream()
                        .allMatch(selector ->
                                selector.getNodeSelectorTerms().stream().anyMatch(term -> matches(term, node)))
                && node.taints().stream().allMatch(this::tolerates);
    }

    private static boolean matches(NodeSelectorTerm term, Place node) {
        return !(term.getMatchExpressions().isEmpty() && term.getMatchFields().isEmpty())
                && term.getMatchExpressions().stream()
                        .allMatch(rule -> matches(rule, node.labels().get(rule.getKey())))
                && term.getMatchFields().stream().allMatch(rule -> matches(rule, node.name()));
    }

    private static boolean matches(NodeSelectorRequirement rule, @Nullable String value) {
        boolean listed = value != null && rule.getValues().contains(value);
        return switch (rule.getOperator()) {
            case "In" -> listed;
            case "NotIn" -> !listed;
            case "Exists" -> value != null;
            case "DoesNotExist" -> value == null;
            case "Gt" -> compare(value, rule) > 0;
            case "Lt" -> compare(value, rule) < 0;
            default -> true;
        };
    }

    /** Zero unless both are numbers. */
    private static int compare(@Nullable String value, NodeSelectorRequirement rule) {
        String bound = String.join(",", rule.getValues());
        return value != null && value.matches("-?\\d{1,18}") && bound.matches("-?\\d{1,18}")
                ? Long.compare(Long.parseLong(value), Long.parseLong(bound))
                : 0;
    }

    private boolean tolerates(Taint taint) {
        return "PreferNoSchedule".equals(taint.getEffect())
                || tolerations.stream()
                        .anyMatch(toleration -> isAnyOr(toleration.getEffect(), taint.getEffect())
                                && isAnyOr(toleration.getKey(), taint.getKey())
                                && ("Exists".equals(toleration.getOperator())
                                        || requireNonNullElse(toleration.getValue(), "")
                                                .equals(requireNonNullElse(taint.getValue(), ""))));
    }

    private static boolean isAnyOr(@Nullable String wanted, String actual) {
        return wanted == null || wanted.isEmpty() || wanted.equals(actual);
    }
}
