package io.ascenddra.controller.quota;

import io.ascenddra.api.input.StrictReader;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.ResourceQuotaSpec;
import io.fabric8.kubernetes.api.model.ScopedResourceSelectorRequirement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The pods to which a ResourceQuota applies, read as Kubernetes reads them. */
record QuotaScopes(List<ScopedResourceSelectorRequirement> rules) {
    static QuotaScopes of(ResourceQuotaSpec quota) {
        return new QuotaScopes(Stream.concat(
                        quota.getScopes().stream()
                                .map(scope -> new ScopedResourceSelectorRequirement("Exists", scope, List.of())),
                        Stream.ofNullable(quota.getScopeSelector())
                                .flatMap(selector -> selector.getMatchExpressions().stream()))
                .toList());
    }

    /** The scopes that the pod is in. Only PriorityClass has a value. */
    static Map<String, String> traitsOf(Pod pod) {
        PodSpec spec = pod.getSpec();
        Map<String, String> traits = new HashMap<>();
        traits.put(spec.getActiveDeadlineSeconds() == null ? "NotTerminating" : "Terminating", "");
        boolean bestEffort =
                pod.getStatus() != null && "BestEffort".equals(pod.getStatus().getQosClass());
        traits.put(bestEffort ? "BestEffort" : "NotBestEffort", "");
        if (spec.getPriorityClassName() != null) {
            traits.put("PriorityClass", spec.getPriorityClassName());
        }
        JsonNode affinity = StrictReader.tree(spec.getAffinity() == null ? Map.of() : spec.getAffinity());
        if (affinity.findValue("namespaces") != null || affinity.findValue("namespaceSelector") != null) {
            traits.put("CrossNamespacePodAffinity", "");
        }
        return traits;
    }

    boolean include(Map<String, String> traits) {
        return rules.stream().allMatch(rule -> {
            String value = traits.get(rule.getScopeName());
            boolean listed = value != null && rule.getValues().contains(value);
            return switch (rule.getOperator()) {
                case "In" -> listed;
                case "NotIn" -> !listed;
                case "DoesNotExist" -> value == null;
                default -> value != null;
            };
        });
    }
}
