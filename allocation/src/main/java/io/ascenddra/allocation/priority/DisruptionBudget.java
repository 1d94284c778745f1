package io.ascenddra.allocation.priority;

import io.ascenddra.allocation.request.LabelSelectors;
import io.ascenddra.allocation.request.PodInfo;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetStatus;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is kept of a PodDisruptionBudget. {@code allowed} is how many of its pods may be evicted now. */
public record DisruptionBudget(
        String namespace, String name, @Nullable LabelSelector selector, int allowed) {
    /** The API server refuses every eviction until the status is up to date. */
    public static DisruptionBudget of(PodDisruptionBudget budget) {
        ObjectMeta metadata = budget.getMetadata();
        return new DisruptionBudget(
                metadata.getNamespace(),
                metadata.getName(),
                budget.getSpec() == null ? null : budget.getSpec().getSelector(),
                Optional.ofNullable(budget.getStatus())
                        .filter(status -> Objects.equals(status.getObservedGeneration(), metadata.getGeneration()))
                        .map(PodDisruptionBudgetStatus::getDisruptionsAllowed)
                        .orElse(0));
    }

    boolean covers(PodInfo pod) {
        return namespace.equals(pod.ref().namespace()) && LabelSelectors.matches(selector, pod.labels());
    }
}
