package io.ascenddra.cli.why;

import static java.util.Comparator.comparing;

import io.ascenddra.allocation.request.LabelSelectors;
import io.ascenddra.allocation.why.Answer;
import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentCondition;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Explains a workload by its oldest Pending pod, by a pod that has not ended, or by the refusal that keeps it from creating one. */
record WorkloadDiagnosis(Cluster cluster) {
    /** The kind is spelt as kubectl takes it. */
    Answer answer(String kind, String name) {
        return switch (kind.toLowerCase(Locale.ROOT).replaceFirst("[.](apps|batch)$", "")) {
            case "deployment", "deployments", "deploy" -> {
                Deployment deployment = get(Deployment.class, name);
                yield answer(
                        deployment.getSpec().getSelector(),
                        Stream.ofNullable(deployment.getStatus())
                                .flatMap(status -> status.getConditions().stream())
                                .filter(condition -> "ReplicaFailure".equals(condition.getType()))
                                .findFirst()
                                .map(DeploymentCondition::getMessage));
            }
            case "statefulset", "statefulsets", "sts" -> {
                StatefulSet set = get(StatefulSet.class, name);
                yield answer(set.getSpec().getSelector(), lastRefusal(set));
            }
            case "job", "jobs" -> {
                Job job = get(Job.class, name);
                yield Boolean.TRUE.equals(job.getSpec().getSuspend())
                        ? Answer.waits("It is suspended.", "If it is in a queue of Kueue, its Workload has the reason.")
                        : answer(job.getSpec().getSelector(), lastRefusal(job));
            }
            default ->
                throw new RefusedException(
                        "cannot explain a '%s'; name a pod, deployment/NAME, statefulset/NAME or job/NAME"
                                .formatted(kind));
        };
    }

    private Answer answer(LabelSelector selector, Optional<String> refusal) {
        List<Pod> pods = cluster.list(Pod.class).stream()
                .filter(pod ->
                        LabelSelectors.matches(selector, pod.getMetadata().getLabels()))
                .toList();
        return pods.stream()
                .filter(pod -> "Pending".equals(pod.getStatus().getPhase())
                        || pod.getMetadata().getDeletionTimestamp() != null)
                .min(comparing((Pod pod) -> pod.getMetadata().getDeletionTimestamp() != null)
                        .thenComparing(pod -> pod.getMetadata().getCreationTimestamp()))
                .map(pod -> {
                    Answer answer = new PodDiagnosis(cluster, pod).answer();
                    return Answer.waits(
                            "Pod %s: %s".formatted(pod.getMetadata().getName(), answer.cause()), answer.remedy());
                })
                .or(() -> refusal.map(message -> Answer.waits("It cannot create a pod: " + message, "")))
                .orElse(new Answer(false, "None of its %d pods is Pending.".formatted(pods.size()), ""));
    }

    /** Only if no pod has been created since. */
    private Optional<String> lastRefusal(HasMetadata workload) {
        return cluster
                .list(
                        Event.class,
                        Query.CURRENT_NAMESPACE.withFields(
                                "involvedObject.uid=" + workload.getMetadata().getUid()))
                .stream()
                .filter(event -> event.getLastTimestamp() != null
                        && Stream.of("FailedCreate", "SuccessfulCreate")
                                .anyMatch(reason -> reason.equals(event.getReason())))
                .max(comparing(Event::getLastTimestamp))
                .filter(event -> event.getReason().equals("FailedCreate"))
                .map(Event::getMessage);
    }

    private <T extends HasMetadata> T get(Class<T> type, String name) {
        return cluster.find(type, name)
                .orElseThrow(() ->
                        new RefusedException("there is no %s '%s' in this namespace; check the name and --namespace"
                                .formatted(HasMetadata.getKind(type), name)));
    }
}
