package io.ascenddra.controller.publish;

import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The newest known version of each slice. The watch lags behind the controller's own writes, and acting on what it
 * shows alone would undo or repeat them.
 */
final class KnownSlices {
    private final Map<String, Map<String, ResourceSlice>> byNode = new HashMap<>();
    private final Set<String> disturbed = new HashSet<>();
    /** The versions at which slices were deleted, in case the watch tells of that before a write's reply arrives. */
    private final Map<String, Long> deletedAt = new HashMap<>();

    /** Returns whether this is news, and not the echo of a write. */
    synchronized boolean seen(ResourceSlice slice, boolean gone) {
        String node = slice.getSpec().getNodeName();
        if (node == null) {
            return false;
        }
        boolean news = gone ? forget(slice) : remember(slice);
        if (news) {
            disturbed.add(node);
        }
        return news;
    }

    synchronized void wrote(ResourceSlice slice) {
        remember(slice);
    }

    synchronized void deleted(ResourceSlice slice) {
        forget(slice);
    }

    synchronized List<ResourceSlice> of(String node) {
        return List.copyOf(byNode.getOrDefault(node, Map.of()).values());
    }

    synchronized Set<String> nodes() {
        return Set.copyOf(byNode.keySet());
    }

    synchronized Set<String> takeDisturbedNodes() {
        Set<String> taken = Set.copyOf(disturbed);
        disturbed.clear();
        return taken;
    }

    private boolean remember(ResourceSlice slice) {
        String name = slice.getMetadata().getName();
        ResourceSlice known = find(slice);
        if (version(slice) <= (known == null ? deletedAt.getOrDefault(name, -1L) : version(known))) {
            return false;
        }
        deletedAt.remove(name);
        byNode.computeIfAbsent(slice.getSpec().getNodeName(), node -> new HashMap<>())
                .put(name, slice);
        return true;
    }

    private boolean forget(ResourceSlice slice) {
        ResourceSlice known = find(slice);
        // A slice of the same name with another UID was made after this one went.
        if (known != null
                && !known.getMetadata().getUid().equals(slice.getMetadata().getUid())) {
            return false;
        }
        deletedAt.put(slice.getMetadata().getName(), version(slice));
        byNode.computeIfPresent(slice.getSpec().getNodeName(), (node, slices) -> {
            slices.remove(slice.getMetadata().getName());
            return slices.isEmpty() ? null : slices;
        });
        return known != null;
    }

    private @Nullable ResourceSlice find(ResourceSlice slice) {
        return byNode.getOrDefault(slice.getSpec().getNodeName(), Map.of())
                .get(slice.getMetadata().getName());
    }

    private static long version(ResourceSlice slice) {
        return Long.parseLong(slice.getMetadata().getResourceVersion());
    }
}
