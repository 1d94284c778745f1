package io.ascenddra.controller.publish;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The writes that turn a node's stored slices into the wanted ones. Deletions go first. */
record SliceChanges(List<ResourceSlice> deletions, List<ResourceSlice> writes) {
    /** Completes the wanted slices with their pool's generation, and with the stored version that each replaces. */
    static SliceChanges between(List<ResourceSlice> stored, List<ResourceSlice> wanted) {
        Map<String, ResourceSlice> kept = stored.stream()
                .filter(slice -> wanted.stream()
                        .anyMatch(other ->
                                name(other).equals(name(slice)) && pool(other).equals(pool(slice))))
                .collect(toMap(SliceChanges::name, slice -> slice));
        List<ResourceSlice> writes = new ArrayList<>();
        for (ResourceSlice slice : wanted) {
            slice.getSpec().getPool().setGeneration(generation(inPool(stored, slice), inPool(wanted, slice)));
            ResourceSlice old = kept.get(name(slice));
            if (old != null) {
                slice.getMetadata().setResourceVersion(old.getMetadata().getResourceVersion());
            }
            if (old == null
                    || !old.getSpec().equals(slice.getSpec())
                    || !old.getMetadata()
                            .getOwnerReferences()
                            .equals(slice.getMetadata().getOwnerReferences())) {
                writes.add(slice);
            }
        }
        return new SliceChanges(
                stored.stream().filter(slice -> !kept.containsKey(name(slice))).toList(), writes);
    }

    /**
     * A new generation hides the pool from the scheduler until all its slices are written. Only a change of shape
     * needs that: a chip's devices are in one slice, so withholding one is consistent at once.
     */
    private static long generation(List<ResourceSlice> stored, List<ResourceSlice> wanted) {
        long highest = stored.stream()
                .mapToLong(slice -> slice.getSpec().getPool().getGeneration())
                .max()
                .orElse(0);
        return shape(stored).equals(shape(wanted)) ? highest : highest + 1;
    }

    private static Map<String, List<?>> shape(List<ResourceSlice> pool) {
        return pool.stream()
                .collect(toMap(
                        SliceChanges::name,
                        slice -> List.of(
                                slice.getSpec().getSharedCounters(),
                                slice.getSpec().getDevices().stream()
                                        .map(Device::getName)
                                        .toList())));
    }

    private static List<ResourceSlice> inPool(List<ResourceSlice> slices, ResourceSlice member) {
        return slices.stream().filter(slice -> pool(slice).equals(pool(member))).toList();
    }

    private static String name(ResourceSlice slice) {
        return slice.getMetadata().getName();
    }

    private static String pool(ResourceSlice slice) {
        return slice.getSpec().getPool().getName();
    }
}
