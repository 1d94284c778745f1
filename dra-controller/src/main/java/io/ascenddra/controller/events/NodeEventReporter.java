package io.ascenddra.controller.events;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.daemon.EventSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Records an Event for each change of a node that its operator or its pods should know of. */
public final class NodeEventReporter {
    private final Consumer<EventSpec> events;
    private final SkippedObjects skipped;
    private Map<String, NodeState> before = Map.of();
    private Set<EventSpec> layoutEvents = Set.of();

    public NodeEventReporter(Consumer<EventSpec> events, SkippedObjects skipped) {
        this.events = events;
        this.skipped = skipped;
    }

    public void observe(ClusterSnapshot snapshot) {
        Map<String, NodeState> nodes = snapshot.nodes().stream().collect(toMap(NodeDevices::name, NodeDevices::state));
        nodes.values().stream()
                .filter(node -> !node.equals(before.get(node.name())))
                .flatMap(node -> skipped
                        .attempt(
                                () -> EventSpec.node(node.name(), node.uid()),
                                () -> Optional.of(NodeEvents.between(before.get(node.name()), node)))
                        .stream())
                .flatMap(List::stream)
                .forEach(events);
        before = nodes;

        Set<EventSpec> current = snapshot.features().dynamic() ? Set.of() : FixedLayoutEvents.of(snapshot);
        current.stream().filter(event -> !layoutEvents.contains(event)).forEach(events);
        layoutEvents = current;
    }
}
