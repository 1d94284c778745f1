package io.ascenddra.allocation.why;

import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The part of a pod's diagnosis that needs a view of the whole cluster.
 *
 * @param quotaRefusal why the namespace's quota has no room for a pod's allocation
 */
public record PodExplainer(ClusterState cluster, Audience audience, Function<PodInfo, Optional<String>> quotaRefusal) {
    /** {@code oldPods} are UIDs in the pod's own namespace. */
    public Finding explain(Pod pod, Set<String> oldPods) {
        if (pod.getSpec().getNodeName() != null) {
            return new Finding(stoppedPlugin(pod).orElse(null), false);
        }
        PendingPod pending = PendingPod.of(pod)
                .orElseThrow(() -> new RefusedException("the pod does not wait for a device; ask again"));
        PodInfo info = PodInfo.of(pod).orElseThrow();
        PodDemand demand = cluster.resolver()
                .resolve(pending, claimsOf(pod), cluster.budgets().get());
        UnschedulableExplainer explainer = new UnschedulableExplainer(cluster, audience, demand, schedulerMessage(pod));
        boolean fits = explainer.fits();
        Optional<Answer> overQuota = (fits ? quotaRefusal.apply(info) : Optional.<String>empty())
                .map(
                        refusal -> Answer.waits(
                                "A node has its NPUs, but its namespace's quota does not: " + refusal,
                                oldPods.isEmpty()
                                        ? "Wait for other pods of the namespace to end, or have the quota raised."
                                        : "Its Deployment's old pods count too, and stay until it is ready: set strategy.rollingUpdate.maxUnavailable to 1, or have the quota raised."));
        return new Finding(
                overQuota.orElseGet(
                        () -> new PriorityAdvice(cluster, audience).addTo(explainer.explain(), info, demand)),
                !fits
                        && explainer.fitsWithout(user ->
                                user.namespace().equals(info.ref().namespace()) && oldPods.contains(user.uid())));
    }

    public static String schedulerMessage(Pod pod) {
        return pod.getStatus().getConditions().stream()
                .filter(condition -> "PodScheduled".equals(condition.getType()) && condition.getMessage() != null)
                .map(condition -> "The scheduler says: "
                        + condition.getMessage().replaceFirst(" *(still not schedulable|preemption:).*", ""))
                .findFirst()
                .orElse("No scheduler has looked at it; check that %s is running."
                        .formatted(pod.getSpec().getSchedulerName()));
    }

    private List<NpuClaim> claimsOf(Pod pod) {
        return pod.getSpec().getResourceClaims().stream()
                .map(wanted -> Claims.nameOf(pod, wanted)
                        .flatMap(
                                name -> cluster.claims().apply(pod.getMetadata().getNamespace(), name))
                        .orElseThrow(() -> new RefusedException(
                                "the pod's claim %s is not known yet; ask again".formatted(wanted.getName()))))
                .toList();
    }

    /** The kubelet would say only that the driver is not registered. */
    private Optional<Answer> stoppedPlugin(Pod pod) {
        return cluster.stopped().stream()
                .filter(node -> node.name().equals(pod.getSpec().getNodeName())
                        && node.allocations().stream()
                                .flatMap(device -> device.pods().stream())
                                .anyMatch(user ->
                                        user.uid().equals(pod.getMetadata().getUid())))
                .findFirst()
                .map(node -> audience.stopped(node, ""));
    }
}
