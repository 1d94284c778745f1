package io.ascenddra.plugin.lending;

import io.fabric8.kubernetes.api.model.Pod;

/** The two steps of a borrower's eviction. Neither asks a PodDisruptionBudget, because a recall cannot be refused. */
public interface BorrowerPods {
    /** Sets the condition {@code DisruptionTarget}, by which a Job's failure policy can ignore the pod. */
    void markDisrupted(Pod pod, String message);

    void delete(Pod pod);
}
