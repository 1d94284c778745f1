package io.ascenddra.cli.usage;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.billing.UsageKey;
import io.ascenddra.api.settings.Billing;
import io.ascenddra.api.usage.BillingKey;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The columns by which a bill's rows are grouped.
 *
 * @param by {@code namespace}, or keys of labels
 */
record Grouping(List<String> by, boolean detail) {
    static final String NAMESPACE = "namespace";

    /** A key that has left the settings is still in older records. */
    void check(Billing billing, Set<String> recorded) {
        Set<String> known = new TreeSet<>(recorded);
        known.add(NAMESPACE);
        known.addAll(billing.podLabels());
        known.addAll(billing.namespaceLabels());
        for (String key : by) {
            if (!known.contains(key)) {
                throw new RefusedException(
                        "--by has '%s', which is not recorded; choose from %s, or add it to settings.billing.podLabels or namespaceLabels"
                                .formatted(key, String.join(", ", known)));
            }
        }
    }

    List<String> headings() {
        return names(new BillingKey(NAMESPACE, "class", "model", "policy"), key -> key);
    }

    List<String> names(BillingKey key, UnaryOperator<String> label) {
        return Stream.concat(
                        by.stream().map(name -> name.equals(NAMESPACE) ? key.namespace() : label.apply(name)),
                        detail ? Stream.of(key.deviceClass(), key.model(), key.policy()) : Stream.empty())
                .toList();
    }

    /** Without the parts that are no column. */
    BillingKey billingKey(UsageKey key) {
        String namespace = by.contains(NAMESPACE) ? key.namespace() : "";
        return detail
                ? new BillingKey(namespace, key.deviceClass(), key.model(), key.policy())
                : new BillingKey(namespace, "", "", "");
    }

    /** A label that the pod lacked is empty. */
    Map<String, String> labels(UsageKey key) {
        Map<String, String> labels = new TreeMap<>();
        by.stream()
                .filter(name -> !name.equals(NAMESPACE))
                .forEach(name -> labels.put(name, key.labels().getOrDefault(name, "")));
        return labels;
    }
}
