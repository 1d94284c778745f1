package io.ascenddra.allocation.placement;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.Demand;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The nodes that a demand is known not to fit, so that a long queue of pending pods costs nothing while no node changes.
 * A node that changes is a new object. Only what one reconcile used is passed on to the next.
 */
public final class UnfitCache {
    private final Map<Key, IdentityHashMap<NodeDevices, Placement.Reason>> current = new HashMap<>();
    private final Map<Key, IdentityHashMap<NodeDevices, Placement.Reason>> previous = new HashMap<>();

    private record Key(Demand demand, AllocatorProfile allocator) {}

    public UnfitCache next() {
        UnfitCache next = new UnfitCache();
        next.previous.putAll(current);
        return next;
    }

    /** The caller adds to the result. {@code nodes} are all of the cluster's. */
    public IdentityHashMap<NodeDevices, Placement.Reason> of(
            Demand demand, AllocatorProfile allocator, Collection<NodeDevices> nodes) {
        return current.computeIfAbsent(new Key(demand.anonymous(), allocator), key -> {
            IdentityHashMap<NodeDevices, Placement.Reason> known = new IdentityHashMap<>();
            Optional.ofNullable(previous.remove(key))
                    .ifPresent(old ->
                            nodes.stream().filter(old::containsKey).forEach(node -> known.put(node, old.get(node))));
            return known;
        });
    }
}
