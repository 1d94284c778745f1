package io.ascenddra.cli.why;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks each step from a pod's creation to its start, and explains the first that it has not passed. */
public record PodDiagnosis(Cluster cluster, Pod pod) {
    public Answer answer() {
        String phase = pod.getStatus().getPhase();
        if (!"Pending".equals(phase)) {
            return new Answer(false, "It is not waiting: its phase is %s.".formatted(phase), "");
        }
        if (pod.getSpec().getNodeName() != null) {
            return stoppedPlugin().orElseGet(this::onItsNode);
        }
        List<NpuClaim> claims = new ArrayList<>();
        for (PodResourceClaim wanted : pod.getSpec().getResourceClaims()) {
            Optional<ResourceClaim> claim =
                    Claims.nameOf(pod, wanted).flatMap(name -> cluster.find(ResourceClaim.class, name));
            if (claim.isEmpty()) {
                return missing(wanted);
            }
            claims.add(NpuClaim.of(claim.get()));
        }
        if (!pod.getSpec().getSchedulingGates().isEmpty()) {
            return gated();
        }
        return PendingPod.of(pod)
                .map(pending -> withClaims(pending, claims))
                .orElseGet(() -> Answer.waits(
                        "It has no claim, so it is not waiting for this driver. " + schedulerMessage(), ""));
    }

    private Answer gated() {
        String gates = pod.getSpec().getSchedulingGates().stream()
                .map(gate -> gate.getName())
                .collect(joining(", "));
        return Answer.waits(
                "It is held by the scheduling gate %s%s."
                        .formatted(gates, lastWarning().map(": "::concat).orElse("")),
                gates.equals(PodGroup.QUEUE_GATE)
                        ? "The controller removes the gate once the pod's PodGroup has its minMember pods, and its Queue exists and has room."
                        : "Whatever set the gate has to remove it.");
    }

    private Answer withClaims(PendingPod pending, List<NpuClaim> claims) {
        ClusterSnapshot snapshot;
        try {
            snapshot = ClusterSnapshot.read(cluster);
        } catch (RefusedException e) {
            return Answer.waits(schedulerMessage(), "The figures need a view of the whole cluster: " + e.getMessage());
        }
        PodDemand demand = snapshot.resolver().resolve(pending, claims, CostBudget.untimed());
        Answer answer = UnschedulableExplainer.explain(demand, snapshot, schedulerMessage());
        return new PriorityAdvice(cluster, snapshot)
                .addTo(new RolloutAdvice(cluster, snapshot).addTo(answer, pod, demand), pod, demand);
    }

    /** The kubelet would say only that the driver is not registered. A tenant may not be allowed to read the cause. */
    private Optional<Answer> stoppedPlugin() {
        if (pod.getSpec().getResourceClaims().isEmpty()) {
            return Optional.empty();
        }
        try {
            return ClusterSnapshot.read(cluster).stopped().stream()
                    .filter(node -> node.name().equals(pod.getSpec().getNodeName())
                            && node.allocations().stream()
                                    .flatMap(device -> device.pods().stream())
                                    .anyMatch(user ->
                                            user.uid().equals(pod.getMetadata().getUid())))
                    .findFirst()
                    .map(node -> Answer.stopped(node, " " + onItsNode().cause()));
        } catch (RefusedException e) {
            return Optional.empty();
        }
    }

    private Answer onItsNode() {
        String node = pod.getSpec().getNodeName();
        return Stream.concat(
                        pod.getStatus().getInitContainerStatuses().stream(),
                        pod.getStatus().getContainerStatuses().stream())
                .flatMap(status -> Stream.ofNullable(status.getState().getWaiting()))
                .flatMap(waiting -> Stream.ofNullable(waiting.getMessage()))
                .findFirst()
                .or(this::lastWarning)
                .map(warning -> Answer.waits("It is on %s, but cannot start: %s".formatted(node, warning), ""))
                .orElse(Answer.waits("It is on %s and is starting; nothing has failed.".formatted(node), ""));
    }

    private Answer missing(PodResourceClaim wanted) {
        String template = wanted.getResourceClaimTemplateName();
        if (template == null) {
            return Answer.waits(
                    "Its ResourceClaim %s does not exist.".formatted(wanted.getResourceClaimName()),
                    "Create it in the pod's namespace.");
        }
        if (cluster.find(ResourceClaimTemplate.class, template).isEmpty()) {
            return Answer.waits(
                    "Its ResourceClaimTemplate %s does not exist.".formatted(template),
                    "Create it in the pod's namespace.");
        }
        return Answer.waits(
                "No claim has been made from its template %s yet%s"
                        .formatted(template, lastWarning().map(": "::concat).orElse(".")),
                "");
    }

    private String schedulerMessage() {
        return pod.getStatus().getConditions().stream()
                .filter(condition -> "PodScheduled".equals(condition.getType()) && condition.getMessage() != null)
                .map(condition -> "The scheduler says: "
                        + condition.getMessage().replaceFirst(" *(still not schedulable|preemption:).*", ""))
                .findFirst()
                .orElse("No scheduler has looked at it; check that %s is running."
                        .formatted(pod.getSpec().getSchedulerName()));
    }

    /** The last Event that reports a failure. The scheduler's are left out, as they are stale once the pod has a node. */
    private Optional<String> lastWarning() {
        return cluster
                .list(
                        Event.class,
                        Query.CURRENT_NAMESPACE.withFields("type=Warning,involvedObject.uid="
                                + pod.getMetadata().getUid()))
                .stream()
                .filter(event -> requireNonNullElse(event.getReason(), "").matches("Npu.*|Failed(?!Scheduling).*"))
                .max(comparing(event -> requireNonNullElse(
                        event.getLastTimestamp(), event.getMetadata().getCreationTimestamp())))
                .map(Event::getMessage);
    }
}
