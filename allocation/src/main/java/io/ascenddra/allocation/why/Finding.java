package io.ascenddra.allocation.why;

import org.jspecify.annotations.Nullable;

/**
 * What the state of the cluster says about a pod.
 *
 * @param answer null for a pod on a node whose plugin serves, since only the pod's own status can say more
 * @param waitsForOldPods whether it would have its NPUs once the pods that it is to replace had ended
 */
public record Finding(@Nullable Answer answer, boolean waitsForOldPods) {}
