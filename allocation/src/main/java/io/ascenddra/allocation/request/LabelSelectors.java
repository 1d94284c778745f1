package io.ascenddra.allocation.request;

import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Evaluates the selectors of labels, which node affinity, pod affinity and PodDisruptionBudgets have in common. */
public final class LabelSelectors {
    private LabelSelectors() {}

    /** An absent selector matches nothing, and an empty one everything. */
    public static boolean matches(@Nullable LabelSelector selector, Map<String, String> labels) {
        return selector != null
                && labels.entrySet().containsAll(selector.getMatchLabels().entrySet())
                && selector.getMatchExpressions().stream()
                        .allMatch(rule -> holds(rule.getOperator(), rule.getValues(), labels.get(rule.getKey())));
    }

    static boolean holds(String operator, List<String> values, @Nullable String value) {
        boolean listed = value != null && values.contains(value);
        return switch (operator) {
            case "In" -> listed;
            case "NotIn" -> !listed;
            case "Exists" -> value != null;
            case "DoesNotExist" -> value == null;
            case "Gt" -> compare(value, values) > 0;
            case "Lt" -> compare(value, values) < 0;
            default -> true;
        };
    }

    /** Zero unless both are numbers. */
    private static int compare(@Nullable String value, List<String> values) {
        String bound = String.join(",", values);
        return value != null && value.matches("-?\\d{1,18}") && bound.matches("-?\\d{1,18}")
                ? Long.compare(Long.parseLong(value), Long.parseLong(bound))
                : 0;
    }
}
