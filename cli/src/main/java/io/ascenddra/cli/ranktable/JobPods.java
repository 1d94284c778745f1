package io.ascenddra.cli.ranktable;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.ascenddra.allocation.request.LabelSelectors;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pods of a job.
 *
 * @param expected how many its owner wants, where that is known
 */
record JobPods(List<Pod> pods, OptionalInt expected) {
    static final String KINDS =
            "job, statefulset, deployment, pod, vcjob, pytorchjob, mpijob, ascendjob, jobset, raycluster";

    /** Huawei's operators give each pod its place in this annotation. */
    private static final String RANK_INDEX = "hccl/rankIndex";

    private static final Pattern NUMBER = Pattern.compile("\\d+");

    /** A custom kind is found by the label that its controller gives the pods, since {@code view} may not cover the kind. */
    static JobPods named(Cluster cluster, String job) {
        String[] parts = (job.contains("/") ? job : "job/" + job).split("/", 2);
        String name = parts[1];
        return switch (parts[0].toLowerCase(Locale.ROOT).replaceFirst("[.](apps|batch)$", "")) {
            case "job", "jobs" -> {
                var spec = get(cluster, Job.class, name).getSpec();
                int atOnce = requireNonNullElse(spec.getParallelism(), 1);
                yield selected(
                        cluster,
                        spec.getSelector(),
                        Math.min(atOnce, requireNonNullElse(spec.getCompletions(), atOnce)));
            }
            case "statefulset", "statefulsets", "sts" -> {
                var spec = get(cluster, StatefulSet.class, name).getSpec();
                yield selected(cluster, spec.getSelector(), spec.getReplicas());
            }
            case "deployment", "deployments", "deploy" -> {
                var spec = get(cluster, Deployment.class, name).getSpec();
                yield selected(cluster, spec.getSelector(), spec.getReplicas());
            }
            case "pod", "pods", "po" -> new JobPods(List.of(get(cluster, Pod.class, name)), OptionalInt.empty());
            case "vcjob", "vcjobs", "vj" -> labelled(cluster, "volcano.sh/job-name", name);
            case "pytorchjob", "pytorchjobs", "mpijob", "mpijobs", "ascendjob", "ascendjobs", "acjob" ->
                labelled(cluster, "training.kubeflow.org/job-name", name);
            case "jobset", "jobsets" -> labelled(cluster, "jobset.sigs.k8s.io/jobset-name", name);
            case "raycluster", "rayclusters" -> labelled(cluster, "ray.io/cluster", name);
            default ->
                throw new RefusedException("cannot find the pods of a '%s'; give --selector LABELS, or one of: %s"
                        .formatted(parts[0], KINDS));
        };
    }

    static JobPods labelled(Cluster cluster, String selector) {
        return new JobPods(cluster.list(Pod.class, Query.CURRENT_NAMESPACE.withLabels(selector)), OptionalInt.empty());
    }

    private static JobPods labelled(Cluster cluster, String label, String name) {
        if (!name.matches("[\\w.-]+")) {
            throw new RefusedException("'%s' is not the name of a Kubernetes object; check it".formatted(name));
        }
        return labelled(cluster, label + "=" + name);
    }

    private static JobPods selected(Cluster cluster, @Nullable LabelSelector selector, @Nullable Integer replicas) {
        return new JobPods(
                cluster.list(Pod.class).stream()
                        .filter(pod -> LabelSelectors.matches(
                                selector, pod.getMetadata().getLabels()))
                        .toList(),
                OptionalInt.of(requireNonNullElse(replicas, 1)));
    }

    private static <T extends HasMetadata> T get(Cluster cluster, Class<T> type, String name) {
        return cluster.find(type, name)
                .orElseThrow(() -> new RefusedException(
                        "there is no %s '%s' in this namespace; check the name and --namespace, or give another kind as KIND/NAME"
                                .formatted(HasMetadata.getKind(type), name)));
    }

    /**
     * The pods that may have chips, in the order of their ranks. A pod that has ended is left out only if a count can
     * show that it was replaced.
     */
    List<Pod> running(boolean ranksAreCounted) {
        List<Pod> live = pods.stream().filter(pod -> !hasEnded(pod)).toList();
        if (expected.isPresent() && live.size() != expected.getAsInt()) {
            throw new RefusedException("it should have %d pods at once and has %d; try again when all of them run"
                    .formatted(expected.getAsInt(), live.size()));
        }
        List<Pod> workers = (expected.isPresent() || ranksAreCounted ? live : pods)
                .stream()
                        .filter(JobPods::mayHaveChips)
                        .sorted(comparing((Pod pod) -> padded(
                                        pod.getMetadata().getAnnotations().getOrDefault(RANK_INDEX, "")))
                                .thenComparing(pod -> padded(pod.getMetadata().getName())))
                        .toList();
        for (Pod pod : workers) {
            String name = pod.getMetadata().getName();
            if (hasEnded(pod)) {
                throw new RefusedException(
                        "pod %s is not running any more; if another has replaced it, give the job's size with --ranks"
                                .formatted(name));
            }
            if (!hasStarted(pod)) {
                throw new RefusedException(
                        "pod %1$s is not running; wait, or run: kubectl npu why %1$s".formatted(name));
            }
        }
        return workers;
    }

    /** An extended resource has a slash in its name, and gets its claim only when the pod is scheduled. */
    private static boolean mayHaveChips(Pod pod) {
        return !pod.getSpec().getResourceClaims().isEmpty()
                || pod.getSpec().getContainers().stream()
                        .flatMap(container -> Stream.ofNullable(container.getResources()))
                        .flatMap(resources -> resources.getLimits().keySet().stream())
                        .anyMatch(resource -> resource.contains("/"));
    }

    private static boolean hasEnded(Pod pod) {
        return Claims.hasEnded(pod) || pod.getMetadata().getDeletionTimestamp() != null;
    }

    /** An init container that waits for the table keeps its pod Pending. */
    private static boolean hasStarted(Pod pod) {
        return pod.getStatus() != null
                && ("Running".equals(pod.getStatus().getPhase())
                        || pod.getStatus().getInitContainerStatuses().stream()
                                .anyMatch(status -> status.getState() != null
                                        && status.getState().getRunning() != null));
    }

    /** So that {@code worker-2} sorts before {@code worker-10}. */
    private static String padded(String name) {
        return NUMBER.matcher(name).replaceAll(number -> "%20s".formatted(number.group()));
    }
}
