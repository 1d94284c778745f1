package io.ascenddra.cli.why;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Optional;

record PodEvents(Cluster cluster, Pod pod) {

    /** The message of the newest warning whose reason matches the pattern. */
    Optional<String> lastWarning(String reasons) {
        return cluster
                .list(
                        Event.class,
                        Query.CURRENT_NAMESPACE.withFields("type=Warning,involvedObject.uid="
                                + pod.getMetadata().getUid()))
                .stream()
                .filter(event -> requireNonNullElse(event.getReason(), "").matches(reasons))
                .max(comparing(event -> requireNonNullElse(
                        event.getLastTimestamp(), event.getMetadata().getCreationTimestamp())))
                .map(Event::getMessage);
    }
}
