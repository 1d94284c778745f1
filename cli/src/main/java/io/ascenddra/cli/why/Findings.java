package io.ascenddra.cli.why;

import io.ascenddra.allocation.why.Audience;
import io.ascenddra.allocation.why.Finding;
import io.ascenddra.allocation.why.PodExplainer;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.query.NpuQuery;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.ControllerQueries;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Asks the controller, which has the whole cluster in its cache. A controller that is down is itself a likely cause of a
 * waiting pod, so an operator's CLI then reads the cluster and does the same work.
 */
record Findings(Cluster cluster) {

    Finding about(Pod pod, List<String> oldPods) {
        try {
            return new ControllerQueries(cluster)
                    .ask(NpuQuery.Spec.why(pod.getMetadata().getName(), oldPods), Finding.class);
        } catch (RefusedException unanswered) {
            try {
                return new PodExplainer(
                                new ClusterStateReader(cluster).read(), Audience.OPERATOR, any -> Optional.empty())
                        .explain(pod, Set.copyOf(oldPods));
            } catch (RefusedException unreadable) {
                throw new RefusedException(
                        "the controller did not answer (%s), and the cluster cannot be read instead (%s)"
                                .formatted(unanswered.getMessage(), unreadable.getMessage()));
            }
        }
    }
}
