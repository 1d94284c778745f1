package io.ascenddra.controller.slices;

import io.fabric8.kubernetes.api.model.ObjectMeta;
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
    private final Map<String, Map<String, StoredSlice>> byNode = new HashMap<>();
    private final Set<String> changedByOthers = new HashSet<>();

    /** The versions at which slices were deleted, in case the watch reports a deletion before a write's reply arrives. */
    private final Map<String, Long> deletedAt = new HashMap<>();

    /** Returns whether someone else made the change. */
    synchronized boolean seen(ResourceSlice slice, boolean gone) {
        String node = slice.getSpec().getNodeName();
        if (node == null) {
            return false;
        }
        ObjectMeta metadata = slice.getMetadata();
        boolean isNew = gone
                ? forget(node, metadata.getName(), metadata.getUid(), StoredSlice.version(slice))
                : remember(slice);
        if (isNew) {
            changedByOthers.add(node);
        }
        return isNew;
    }

    synchronized void wrote(ResourceSlice slice) {
        remember(slice);
    }

    synchronized void deleted(StoredSlice slice) {
        forget(slice.node(), slice.name(), slice.uid(), slice.version());
    }

    synchronized List<StoredSlice> of(String node) {
        return List.copyOf(byNode.getOrDefault(node, Map.of()).values());
    }

    synchronized Set<String> nodes() {
        return Set.copyOf(byNode.keySet());
    }

    synchronized Set<String> takeChangedNodes() {
        Set<String> taken = Set.copyOf(changedByOthers);
        changedByOthers.clear();
        return taken;
    }

    private boolean remember(ResourceSlice slice) {
        String node = slice.getSpec().getNodeName();
        String name = slice.getMetadata().getName();
        StoredSlice known = find(node, name);
        if (StoredSlice.version(slice) <= (known == null ? deletedAt.getOrDefault(name, -1L) : known.version())) {
            return false;
        }
        deletedAt.remove(name);
        byNode.computeIfAbsent(node, key -> new HashMap<>()).put(name, StoredSlice.of(slice));
        return true;
    }

    private boolean forget(String node, String name, String uid, long version) {
        StoredSlice known = find(node, name);
        // A slice of the same name with another UID was created after this one was deleted.
        if (known != null && !known.uid().equals(uid)) {
            return false;
        }
        deletedAt.put(name, version);
        byNode.computeIfPresent(node, (key, slices) -> {
            slices.remove(name);
            return slices.isEmpty() ? null : slices;
        });
        return known != null;
    }

    private @Nullable StoredSlice find(String node, String name) {
        return byNode.getOrDefault(node, Map.of()).get(name);
    }
}
