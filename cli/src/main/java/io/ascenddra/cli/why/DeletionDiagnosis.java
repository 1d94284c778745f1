package io.ascenddra.cli.why;

import static java.util.stream.Collectors.joining;

import io.ascenddra.allocation.why.Answer;
import io.ascenddra.cli.cluster.Cluster;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Explains a pod that has been deleted and is still there.
 *
 * @param stoppedPlugin why the plugin on its node does not serve
 */
record DeletionDiagnosis(Cluster cluster, Pod pod, Supplier<Optional<Answer>> stoppedPlugin) {

    Answer answer() {
        // The kubelet sets the grace period to 0 once it has stopped the containers and released the claims.
        if (Long.valueOf(0).equals(pod.getMetadata().getDeletionGracePeriodSeconds())
                && !pod.getMetadata().getFinalizers().isEmpty()) {
            return Answer.waits(
                    "It is deleted, but has the finalizer %s."
                            .formatted(String.join(", ", pod.getMetadata().getFinalizers())),
                    "The controller that set the finalizer has to remove it.");
        }
        return stoppedPlugin
                .get()
                .map(stopped -> Answer.waits(
                        "It cannot end until the plugin has released its NPUs. " + stopped.cause(), stopped.remedy()))
                .or(this::failure)
                .orElseGet(this::withoutFailure);
    }

    private Optional<Answer> failure() {
        return new PodEvents(cluster, pod)
                .lastWarning("NpuReleaseFailed|FailedKillPod")
                .map(message -> Answer.waits(
                        "It cannot end: " + message,
                        "The kubelet keeps trying. An administrator has to look at %s; a forced deletion would not free its NPUs."
                                .formatted(pod.getSpec().getNodeName())));
    }

    private Answer withoutFailure() {
        String node = pod.getSpec().getNodeName();
        String due = pod.getMetadata().getDeletionTimestamp();
        String running = pod.getStatus().getContainerStatuses().stream()
                .filter(status -> status.getState().getRunning() != null)
                .map(ContainerStatus::getName)
                .collect(joining(", "));
        if (Instant.now().isBefore(Instant.parse(due))) {
            return Answer.waits("It is deleted, and its containers have until %s to exit.".formatted(due), "");
        }
        return Answer.waits(
                running.isEmpty()
                        ? "Its containers have exited, but the kubelet on %s has not reported its end.".formatted(node)
                        : "Its grace period ended at %s, but the kubelet on %s has not reported that container %s has exited."
                                .formatted(due, node, running),
                "If this lasts, an administrator has to check that the node is Ready, and that no process there is blocked in the NPU's driver.");
    }
}
