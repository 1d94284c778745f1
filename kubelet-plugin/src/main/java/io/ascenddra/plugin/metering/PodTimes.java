package io.ascenddra.plugin.metering;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * When a pod ran, by its containers' statuses. Its phase does not tell, since that stays Running until its claims have
 * been unprepared.
 */
record PodTimes(Pod pod) {
    static long millis(String time) {
        return Instant.parse(time).toEpochMilli();
    }

    long createdAt() {
        return millis(pod.getMetadata().getCreationTimestamp());
    }

    Optional<Long> runningSince() {
        return states().filter(state -> state.getRunning() != null)
                .flatMap(state -> Stream.ofNullable(state.getRunning().getStartedAt()))
                .map(PodTimes::millis)
                .min(naturalOrder());
    }

    /** Empty while a container runs or may start. A deletion alone ends nothing, since a container can outlast it. */
    Optional<Long> endedAt() {
        if (states().anyMatch(state -> state.getRunning() != null)) {
            return Optional.empty();
        }
        Stream<Long> finishes = states().flatMap(state -> Stream.ofNullable(state.getTerminated()))
                .flatMap(terminated -> Stream.ofNullable(terminated.getFinishedAt()))
                .map(PodTimes::millis);
        String deadline = pod.getMetadata().getDeletionTimestamp();
        boolean allTerminated = states().findAny().isPresent() && states().allMatch(s -> s.getTerminated() != null);
        if (hasFinished() || (deadline != null && allTerminated)) {
            return Optional.of(finishes.reduce(createdAt(), Math::max));
        }
        // A pod whose containers were waiting held its devices until it was deleted.
        long grace = requireNonNullElse(pod.getMetadata().getDeletionGracePeriodSeconds(), 0L);
        return deadline == null
                ? Optional.empty()
                : Optional.of(finishes.reduce(millis(deadline) - grace * 1000, Math::max));
    }

    private boolean hasFinished() {
        String policy = requireNonNullElse(pod.getSpec().getRestartPolicy(), "Always");
        Predicate<ContainerStatus> failed =
                status -> exitCode(status).filter(code -> code != 0).isPresent();
        List<ContainerStatus> main = status().getContainerStatuses();
        return Claims.hasEnded(pod)
                || (policy.equals("Never") && initFailed(failed))
                || (!policy.equals("Always")
                        && !main.isEmpty()
                        && main.stream().allMatch(status -> exitCode(status).isPresent())
                        && (policy.equals("Never") || main.stream().noneMatch(failed)));
    }

    /** A sidecar that fails is restarted. */
    private boolean initFailed(Predicate<ContainerStatus> failed) {
        return pod.getSpec().getInitContainers().stream()
                .filter(container -> container.getRestartPolicy() == null)
                .anyMatch(container -> status().getInitContainerStatuses().stream()
                        .anyMatch(status -> status.getName().equals(container.getName()) && failed.test(status)));
    }

    private static Optional<Integer> exitCode(ContainerStatus status) {
        return Optional.ofNullable(status.getState())
                .map(ContainerState::getTerminated)
                .map(ContainerStateTerminated::getExitCode);
    }

    private Stream<ContainerState> states() {
        return Stream.concat(status().getInitContainerStatuses().stream(), status().getContainerStatuses().stream())
                .flatMap(status -> Stream.ofNullable(status.getState()));
    }

    private PodStatus status() {
        return requireNonNullElse(pod.getStatus(), new PodStatus());
    }
}
