package io.ascenddra.cli.why;

import io.ascenddra.allocation.request.LabelSelectors;
import io.ascenddra.allocation.why.Answer;
import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.cluster.Cluster;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentSpec;
import io.fabric8.kubernetes.api.model.apps.RollingUpdateDeployment;
import java.util.List;
import java.util.Optional;

/**
 * A rollout that keeps its old pods until the new one is ready. It cannot go on if the new pod needs their NPUs.
 *
 * @param oldPods their UIDs
 */
record Rollout(String deployment, List<String> oldPods) {

    private static final String REVISION = "pod-template-hash";
    /** As many as a query has room for. */
    private static final int MOST_OLD_PODS = 1000;

    static Optional<Rollout> of(Pod pod, Cluster cluster) {
        try {
            return deploymentOf(pod, cluster)
                    .filter(deployment -> keepsEveryOldPod(deployment.getSpec()))
                    .map(deployment ->
                            new Rollout(deployment.getMetadata().getName(), oldPods(deployment, pod, cluster)));
        } catch (RefusedException cannotReadDeployments) {
            return Optional.empty();
        }
    }

    Answer blocking(Answer answer) {
        return Answer.waits(
                "%s Old pods of its Deployment %s hold those NPUs, and stay until it is ready."
                        .formatted(answer.cause(), deployment),
                "Waiting will not help unless other pods end: set the Deployment's strategy.rollingUpdate.maxUnavailable to 1, or its strategy.type to Recreate.");
    }

    /** A Deployment names each ReplicaSet after itself and the revision. */
    private static Optional<Deployment> deploymentOf(Pod pod, Cluster cluster) {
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

    private static List<String> oldPods(Deployment deployment, Pod waiting, Cluster cluster) {
        String revision = waiting.getMetadata().getLabels().getOrDefault(REVISION, "");
        return cluster.list(Pod.class).stream()
                .filter(pod -> LabelSelectors.matches(
                                deployment.getSpec().getSelector(),
                                pod.getMetadata().getLabels())
                        && !revision.equals(pod.getMetadata().getLabels().get(REVISION))
                        && pod.getMetadata().getDeletionTimestamp() == null)
                .map(pod -> pod.getMetadata().getUid())
                .limit(MOST_OLD_PODS)
                .toList();
    }
}
