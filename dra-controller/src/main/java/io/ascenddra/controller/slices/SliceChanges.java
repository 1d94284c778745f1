package io.ascenddra.controller.slices;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The writes that turn a node's stored slices into the wanted ones. Deletions go first. A pool's first slice has its shares, and is written last: a chip's vNPUs must be withheld before its share is allocatable. */
record SliceChanges(List<StoredSlice> deletions, List<ResourceSlice> writes) {
    /** Completes the wanted slices with their pool's generation, and with the stored version that each replaces. */
    static SliceChanges between(List<StoredSlice> stored, List<ResourceSlice> wanted) {
        List<StoredSlice> deletions = new ArrayList<>(stored);
        List<ResourceSlice> writes = new ArrayList<>();
        wanted.stream()
                .collect(groupingBy(slice -> slice.getSpec().getPool().getName()))
                .forEach((pool, slices) -> {
                    Map<String, StoredSlice> old = stored.stream()
                            .filter(slice -> slice.pool().equals(pool))
                            .collect(toMap(StoredSlice::name, slice -> slice));
                    Map<String, Fingerprint> fresh =
                            slices.stream().collect(toMap(SliceChanges::name, Fingerprint::of));
                    long generation = generation(old, fresh);
                    for (ResourceSlice slice : Lists.reverse(slices)) {
                        slice.getSpec().getPool().setGeneration(generation);
                        StoredSlice replaced = old.get(name(slice));
                        if (replaced != null) {
                            deletions.remove(replaced);
                            slice.getMetadata().setResourceVersion(Long.toString(replaced.version()));
                        }
                        if (replaced == null
                                || replaced.generation() != generation
                                || !replaced.fingerprint().equals(fresh.get(name(slice)))) {
                            writes.add(slice);
                        }
                    }
                });
        return new SliceChanges(deletions, writes);
    }

    /**
     * A new generation hides the pool from the scheduler until all its slices are written. Only a change of shape
     * needs that.
     */
    private static long generation(Map<String, StoredSlice> old, Map<String, Fingerprint> fresh) {
        long highest =
                old.values().stream().mapToLong(StoredSlice::generation).max().orElse(0);
        boolean sameShape = old.keySet().equals(fresh.keySet())
                && old.values().stream()
                        .allMatch(slice -> slice.fingerprint()
                                .shape()
                                .equals(requireNonNull(fresh.get(slice.name())).shape()));
        return sameShape ? highest : highest + 1;
    }

    boolean isEmpty() {
        return deletions.isEmpty() && writes.isEmpty();
    }

    private static String name(ResourceSlice slice) {
        return slice.getMetadata().getName();
    }
}
