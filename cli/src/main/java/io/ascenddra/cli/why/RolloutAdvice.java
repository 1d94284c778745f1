package io.ascenddra.cli.why;

import io.ascenddra.allocation.request.LabelSelectors;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.cluster.Cluster;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentSpec;
import io.fabric8.kubernetes.api.model.apps.RollingUpdateDeployment;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Recognises a rollout that cannot go on: the new pod waits for NPUs that an old one keeps until the new one is ready. */
record RolloutAdvice(Cluster cluster, ClusterSnapshot snapshot) {
    private static final String REVISION = "pod-template-hash";

    Answer addTo(Answer answer, Pod pod, PodDemand demand) {
        try {
            return deploymentOf(pod)
                    .filter(deployment -> keepsEveryOldPod(deployment.getSpec())
                            && UnschedulableExplainer.waitsOnlyFor(
                                    oldPods(deployment, pod).stream()
                                            .map(old -> old.getMetadata().getUid())
                                            .collect(Collectors.toSet()),
                                    demand,
                                    snapshot))
                    .map(
                            deployment -> Answer.waits(
                                    "%s Old pods of its Deployment %s hold those NPUs, and stay until it is ready."
                                            .formatted(
                                                    answer.cause(),
                                                    deployment.getMetadata().getName()),
                                    "Waiting will not help unless other pods end: set the Deployment's strategy.rollingUpdate.maxUnavailable to 1, or its strategy.type to Recreate."))
                    .orElse(answer);
        } catch (RefusedException cannotReadDeployments) {
            return answer;
        }
    }

    /** A Deployment names each ReplicaSet after itself and the revision. */
    private Optional<Deployment> deploymentOf(Pod pod) {
        String suffix = "-" + pod.getMetadata().getLabels().get(REVISION);
        return pod.getMetadata().getOwnerReferences().stream()
                .filter(owner ->
                        "ReplicaSet".equals(owner.getKind()) && owner.getName().endsWith(suffix))
                .findFirst()
                .flatMap(owner -> cluster.find(
                        Deployment.class,
                        owner.getName().substring(0, owner.getName().length() - suffix.length())));
    }

    /** Kubernetes rounds a percentage down. */
    private static boolean keepsEveryOldPod(DeploymentSpec spec) {
        RollingUpdateDeployment rolling = spec.getStrategy().getRollingUpdate();
        if (rolling == null) {
            return false;
        }
        String unavailable = rolling.getMaxUnavailable().getValue().toString();
        long amount = Long.parseLong(unavailable.replace("%", ""));
        boolean surges = !rolling.getMaxSurge().getValue().toString().matches("0%?");
        return surges && (unavailable.endsWith("%") ? amount * spec.getReplicas() / 100 : amount) == 0;
    }

    private List<Pod> oldPods(Deployment deployment, Pod waiting) {
        String revision = waiting.getMetadata().getLabels().getOrDefault(REVISION, "");
        return cluster.list(Pod.class).stream()
                .filter(pod -> LabelSelectors.matches(
                                deployment.getSpec().getSelector(),
                                pod.getMetadata().getLabels())
                        && !revision.equals(pod.getMetadata().getLabels().get(REVISION))
                        && pod.getMetadata().getDeletionTimestamp() == null)
                .toList();
    }
}
