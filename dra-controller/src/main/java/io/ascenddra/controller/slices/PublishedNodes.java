package io.ascenddra.controller.slices;

import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.device.Withheld;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.daemon.ApiObjects;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Remembers what each node's slices were built from, so that only those of a node that changed are built again. */
public final class PublishedNodes {

    private static final Withheld UNGUARDED =
            new Withheld(Withheld.Reason.POLICY_NOT_READY, "cannot write ConfigMap ascend-dra-cluster");

    /** An election can end while a standby compares, and the new leader has to start soon. */
    private static final Duration LONGEST_COMPARISON = Duration.ofMillis(500);

    private final SlicePublisher publisher;
    private final SkippedObjects skipped;
    private Map<String, Published> published = Map.of();

    /** For a standby: the nodes whose slices it has found to differ from these. */
    private final Map<String, NodeSlices> differing = new HashMap<>();

    private record Published(NodeSliceInput input, boolean unguarded, NodeSlices slices) {}

    public PublishedNodes(SlicePublisher publisher, SkippedObjects skipped) {
        this.publisher = publisher;
        this.skipped = skipped;
    }

    Map<String, Set<Integer>> chipsThatMayBeOpen() {
        return publisher.chipsThatMayBeOpen();
    }

    /** Notes the nodes for which another controller has published just this. Later calls go on where this one ran out of time. */
    void compare(List<NodeSliceInput> inputs) {
        long began = System.nanoTime();
        Set<String> changed = publisher.takeChangedNodes();
        differing.keySet().removeAll(changed);
        Map<String, Published> next = new HashMap<>();
        for (NodeSliceInput input : inputs) {
            String node = input.node().name();
            Published old = changed.contains(node) ? null : published.get(node);
            if (old == null && System.nanoTime() - began > LONGEST_COMPARISON.toNanos()) {
                continue;
            }
            skipped.attempt(
                            () -> reference(input),
                            () -> Optional.of(slicesFor(input, false, old))
                                    .filter(current ->
                                            (old != null && old.slices().equals(current.slices()))
                                                    || isStored(node, current.slices())))
                    .ifPresent(current -> next.put(node, current));
        }
        published = next;
    }

    private boolean isStored(String node, NodeSlices slices) {
        if (!slices.equals(differing.get(node))
                && publisher.changes(node, slices.build()).isEmpty()) {
            return true;
        }
        differing.put(node, slices);
        return false;
    }

    /**
     * Returns the nodes for which it failed. While {@code unguarded}, admission would let a claim through that crashes
     * the scheduler, so no device is allocatable.
     */
    Set<String> publish(List<NodeSliceInput> inputs, boolean unguarded, Runnable onProgress) {
        differing.clear();
        Set<String> changed = new HashSet<>(publisher.takeChangedNodes());
        Map<String, Published> next = new HashMap<>();
        for (NodeSliceInput input : inputs) {
            String node = input.node().name();
            Published old = published.get(node);
            skipped.attempt(() -> reference(input), () -> Optional.of(slicesFor(input, unguarded, old)))
                    .ifPresent(current -> {
                        // Most allocations change a node's input and none of its devices.
                        if (old == null || !old.slices().equals(current.slices())) {
                            changed.add(node);
                        }
                        next.put(node, current);
                    });
        }
        publisher.nodes().stream().filter(node -> !next.containsKey(node)).forEach(changed::add);
        Map<String, RuntimeException> failures = publisher.publish(
                changed,
                node -> Optional.ofNullable(next.get(node))
                        .map(found -> found.slices().build())
                        .orElse(List.of()),
                onProgress);
        failures.forEach((node, failure) -> {
            Published attempted = next.remove(node);
            if (attempted != null
                    && !(failure instanceof KubernetesClientException e && e.getCode() != ApiObjects.INVALID)) {
                skipped.report(reference(attempted.input()), failure);
            }
        });
        published = next;
        return failures.keySet();
    }

    private static Published slicesFor(NodeSliceInput input, boolean unguarded, @Nullable Published old) {
        if (old != null && old.input().equals(input) && old.unguarded() == unguarded) {
            return old;
        }
        NodeSlices slices = NodeSlices.of(input);
        return new Published(input, unguarded, unguarded ? slices.withholdingAll(UNGUARDED) : slices);
    }

    private static ObjectReference reference(NodeSliceInput input) {
        return EventSpec.node(input.node().name(), input.node().state().uid());
    }
}
