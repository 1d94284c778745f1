package io.ascenddra.api.node;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Kubernetes knows of a plugin's pod. A plugin that crashes, or never runs, cannot say so in its NpuNode.
 *
 * @param node empty until the pod is scheduled
 * @param failure why its container is not running; null while it runs or is being created
 */
public record PluginPod(
        String name, String node, boolean ready, @Nullable String failure) {
    private static final Set<String> STARTING = Set.of("ContainerCreating", "PodInitializing");
    private static final int MAX_DETAIL = 400;

    public static PluginPod of(Pod pod) {
        String name = pod.getMetadata().getName();
        return new PluginPod(
                name,
                Optional.ofNullable(pod.getSpec()).map(PodSpec::getNodeName).orElse(""),
                Readiness.isPodReady(pod),
                Stream.ofNullable(pod.getStatus())
                        // A pod that is being deleted, as at an upgrade, exits with 143.
                        .filter(status -> pod.getMetadata().getDeletionTimestamp() == null)
                        .flatMap(status -> Stream.concat(
                                status.getInitContainerStatuses().stream(), status.getContainerStatuses().stream()))
                        .flatMap(container -> failure(container).stream())
                        .findFirst()
                        .map(cause -> "the plugin's pod %s is down: %s".formatted(name, cause))
                        .orElse(null));
    }

    /** The report as it should read, given the plugin pods of its node. One that gives a cause already is kept. */
    public static NodeReport correct(NodeReport report, Collection<PluginPod> pods) {
        if (report.pluginPod() == null) {
            return report;
        }
        boolean serving = report.phase() == NodeReport.Phase.SERVING;
        Optional<PluginPod> writer =
                pods.stream().filter(pod -> pod.name.equals(report.pluginPod())).findFirst();
        PluginPod pod = writer.or(() -> pods.stream().findFirst()).orElse(null);
        if (pod != null
                && pod.failure != null
                && (serving || writer.isEmpty() || NodeReport.SHUT_DOWN.equals(report.message()))) {
            return report.stopped(pod.failure).withPluginPod(pod.name);
        }
        if (serving && writer.isEmpty()) {
            return report.stopped(
                    pod == null
                            ? "no plugin pod runs on this node"
                            : "the plugin's pod %s has not started".formatted(pod.name));
        }
        return report;
    }

    private static Optional<String> failure(ContainerStatus container) {
        ContainerState state = requireNonNullElseGet(container.getState(), ContainerState::new);
        ContainerStateWaiting waiting = state.getWaiting();
        if (waiting == null || waiting.getReason() == null || STARTING.contains(waiting.getReason())) {
            return exit(state);
        }
        Optional<String> lastExit = "CrashLoopBackOff".equals(waiting.getReason())
                ? Optional.ofNullable(container.getLastState()).flatMap(PluginPod::exit)
                : Optional.empty();
        return lastExit.or(() -> Optional.of(waiting.getReason() + detail(waiting.getMessage())));
    }

    private static Optional<String> exit(ContainerState state) {
        return Optional.ofNullable(state.getTerminated())
                .filter(ended -> !Integer.valueOf(0).equals(ended.getExitCode()))
                .map(ended -> "it exited with %d (%s)%s"
                        .formatted(ended.getExitCode(), ended.getReason(), detail(ended.getMessage())));
    }

    /** The kubelet gives the end of the container's log. Its last line outside a stack trace is nearest to the cause. */
    private static String detail(@Nullable String message) {
        return requireNonNullElse(message, "")
                .lines()
                .filter(line -> !line.isBlank() && !Character.isWhitespace(line.charAt(0)))
                .reduce((earlier, later) -> later)
                .map(line -> "; " + line.substring(0, Math.min(line.length(), MAX_DETAIL)))
                .orElse("");
    }
}
