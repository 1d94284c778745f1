package io.ascenddra.allocation.request;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.PodTotals;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that could ever hold a pod. What other pods occupy, and affinity to them, are left to the scheduler.
 *
 * @param requests its CPU, memory and the like, in thousandths of their unit
 */
public record NodeConstraints(
        Map<String, String> labels,
        List<NodeSelector> selectors,
        List<Toleration> tolerations,
        Map<String, Long> requests) {
    public static final NodeConstraints NONE = new NodeConstraints(Map.of(), List.of(), List.of(), Map.of());

    /** The most node selector labels, affinity terms and values, tolerations and resource names of one pod, together. */
    public static final int MAX_TERMS = 8192;

    /** What decides whether a pod may use a node. */
    public interface Target {
        String name();

        Map<String, String> labels();

        List<Taint> taints();

        /** In thousandths of each resource's unit. */
        Map<String, Long> allocatable();
    }

    public static NodeConstraints of(PodSpec pod) {
        List<NodeSelector> required = Optional.ofNullable(pod.getAffinity())
                .map(affinity -> affinity.getNodeAffinity())
                .map(affinity -> affinity.getRequiredDuringSchedulingIgnoredDuringExecution())
                .stream()
                .toList();
        // A DeviceClass may serve an extended resource, whatever the node says.
        Map<String, Long> requests = Map.copyOf(Maps.filterKeys(requestsOf(pod), name -> !name.contains("/")));
        NodeConstraints constraints =
                new NodeConstraints(pod.getNodeSelector(), required, pod.getTolerations(), requests);
        if (constraints.terms() > MAX_TERMS) {
            throw new RefusedException(
                    "its nodeSelector, node affinity and tolerations have %d entries, and the limit is %d; select nodes by a common label"
                            .formatted(constraints.terms(), MAX_TERMS));
        }
        return constraints;
    }

    /** All that the pod takes from its node, in thousandths of each unit. */
    static Map<String, Long> requestsOf(PodSpec pod) {
        Map<String, Long> requests = PodTotals.peak(pod, container -> requestsOf(container.getResources()));
        requests.putAll(requestsOf(pod.getResources()));
        thousandths(pod.getOverhead()).forEach((name, amount) -> requests.merge(name, amount, LongMath::saturatedAdd));
        requests.put("pods", 1000L);
        return requests;
    }

    public static Map<String, Long> thousandths(Map<String, Quantity> resources) {
        return resources.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(
                        Map.Entry::getKey,
                        resource -> Quantities.amount(resource.getValue())
                                .movePointRight(3)
                                .longValue()));
    }

    public NodeConstraints and(List<NodeSelector> more) {
        return new NodeConstraints(
                labels, Stream.concat(selectors.stream(), more.stream()).toList(), tolerations, requests);
    }

    /** With a toleration for every taint that has this key. */
    public NodeConstraints tolerating(String key) {
        Toleration any = new Toleration(null, key, "Exists", null, null);
        return new NodeConstraints(
                labels,
                selectors,
                Stream.concat(tolerations.stream(), Stream.of(any)).toList(),
                requests);
    }

    public boolean includes(Target node) {
        return requests.entrySet().stream()
                        .allMatch(request ->
                                request.getValue() <= node.allocatable().getOrDefault(request.getKey(), Long.MAX_VALUE))
                && node.labels().entrySet().containsAll(labels.entrySet())
                && selectors.stream()
                        .allMatch(selector ->
                                selector.getNodeSelectorTerms().stream().anyMatch(term -> matches(term, node)))
                && node.taints().stream().allMatch(this::tolerates);
    }

    private static Map<String, Long> requestsOf(@Nullable ResourceRequirements resources) {
        return resources == null ? Map.of() : thousandths(resources.getRequests());
    }

    private long terms() {
        long affinity = selectors.stream()
                .flatMap(selector -> selector.getNodeSelectorTerms().stream())
                .mapToLong(term -> 1
                        + Stream.concat(term.getMatchExpressions().stream(), term.getMatchFields().stream())
                                .mapToLong(rule -> 1 + rule.getValues().size())
                                .sum())
                .sum();
        return affinity + labels.size() + tolerations.size() + requests.size();
    }

    private static boolean matches(NodeSelectorTerm term, Target node) {
        return !(term.getMatchExpressions().isEmpty() && term.getMatchFields().isEmpty())
                && term.getMatchExpressions().stream()
                        .allMatch(rule -> matches(rule, node.labels().get(rule.getKey())))
                && term.getMatchFields().stream().allMatch(rule -> matches(rule, node.name()));
    }

    private static boolean matches(NodeSelectorRequirement rule, @Nullable String value) {
        return LabelSelectors.holds(rule.getOperator(), rule.getValues(), value);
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
