package io.ascenddra.cli.why;

import static io.ascenddra.allocation.why.PodExplainer.schedulerMessage;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.allocation.why.Answer;
import io.ascenddra.allocation.why.Finding;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.cli.cluster.Cluster;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks each step from a pod's creation to its start, and explains the first that it has not passed. */
public record PodDiagnosis(Cluster cluster, Pod pod) {
    public Answer answer() {
        if (pod.getMetadata().getDeletionTimestamp() != null) {
            return new DeletionDiagnosis(cluster, pod, this::stoppedPlugin).answer();
        }
        String phase = pod.getStatus().getPhase();
        if (!"Pending".equals(phase)) {
            String warning = new PodEvents(cluster, pod)
                    .lastWarning("NpuClaimUnused|NpuAllocationRefused")
                    .map(" The driver warns: "::concat)
                    .orElse("");
            return new Answer(false, "It is not waiting: its phase is %s.%s".formatted(phase, warning), "");
        }
        if (pod.getSpec().getNodeName() != null) {
            return stoppedPlugin()
                    .map(stopped ->
                            Answer.waits(stopped.cause() + " " + onItsNode().cause(), stopped.remedy()))
                    .orElseGet(this::onItsNode);
        }
        for (PodResourceClaim wanted : pod.getSpec().getResourceClaims()) {
            if (Claims.nameOf(pod, wanted)
                    .flatMap(name -> cluster.find(ResourceClaim.class, name))
                    .isEmpty()) {
                return missing(wanted);
            }
        }
        if (!pod.getSpec().getSchedulingGates().isEmpty()) {
            return gated();
        }
        return PendingPod.of(pod)
                .map(pending -> unscheduled())
                .orElseGet(() -> Answer.waits(
                        "It has no claim, so it is not waiting for this driver. " + schedulerMessage(pod), ""));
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

    private Answer unscheduled() {
        Optional<Rollout> rollout = Rollout.of(pod, cluster);
        try {
            Finding finding = new Findings(cluster)
                    .about(pod, rollout.map(Rollout::oldPods).orElse(List.of()));
            Answer answer = requireNonNullElse(finding.answer(), Answer.waits("It has just been given a node.", ""));
            return rollout.filter(any -> finding.waitsForOldPods())
                    .map(stuck -> stuck.blocking(answer))
                    .orElse(answer);
        } catch (RefusedException e) {
            return Answer.waits(schedulerMessage(pod), "There are no figures: " + e.getMessage());
        }
    }

    private Optional<Answer> stoppedPlugin() {
        if (pod.getSpec().getNodeName() == null
                || (pod.getSpec().getResourceClaims().isEmpty()
                        && pod.getStatus().getExtendedResourceClaimStatus() == null)) {
            return Optional.empty();
        }
        try {
            return Optional.ofNullable(
                    new Findings(cluster).about(pod, List.of()).answer());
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

    /** The last Event that reports a failure. The scheduler's are left out, as they are stale once the pod has a node. */
    private Optional<String> lastWarning() {
        return new PodEvents(cluster, pod).lastWarning("Npu.*|Failed(?!Scheduling).*");
    }
}
