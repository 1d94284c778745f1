package io.ascenddra.controller.query;

import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.allocation.why.Audience;
import io.ascenddra.allocation.why.ClusterState;
import io.ascenddra.allocation.why.Finding;
import io.ascenddra.allocation.why.PodExplainer;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.query.NpuQuery;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.daemon.AccessReviews;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Explains a pod from the controller's cache. Only a user who may list every pod is told of other namespaces. */
record WhyQuery(
        KubernetesClient client,
        Supplier<Settings> settings,
        ClusterCache cache,
        Function<PodInfo, Optional<String>> quotaRefusal) {
    private static final Duration FIRST_LIST = Duration.ofSeconds(2);

    Finding answer(String namespace, NpuQuery.Spec query, UserInfo user) {
        Pod pod = Optional.ofNullable(query.pod())
                // The client puts the name into a path as it is, so one with a slash could reach another namespace.
                .filter(name -> name.matches("[a-z0-9][-a-z0-9.]{0,252}"))
                .map(name -> client.pods().inNamespace(namespace).withName(name).get())
                .orElseThrow(() -> new RefusedException(
                        "there is no pod '%s' in this namespace; check spec.pod".formatted(query.pod())));
        ClusterState cluster = new ClusterState(
                settings.get(),
                cache.features(),
                cache.nodes().stream()
                        .filter(node -> !node.state().report().chips().isEmpty())
                        .toList(),
                cache.stoppedNodes(),
                cache.claims()::get,
                cache.reservations(),
                cache.resolver(),
                () -> cache.pods().at(Instant.now(), FIRST_LIST),
                CostBudget.sharingTime());
        Audience audience = AccessReviews.mayListAllPods(client, user) ? Audience.OPERATOR : new Audience(namespace);
        return new PodExplainer(cluster, audience, quotaRefusal).explain(pod, Set.copyOf(query.oldPods()));
    }
}
