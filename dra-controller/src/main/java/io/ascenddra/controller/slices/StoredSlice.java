package io.ascenddra.controller.slices;

import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.util.Set;

/**
 * What is remembered of a slice. Whole, those of a thousand nodes would take several hundred megabytes.
 *
 * @param mayBeOpen the chips that it does not show as closed to shares
 */
record StoredSlice(
        String name,
        String uid,
        long version,
        String node,
        String pool,
        long generation,
        Fingerprint fingerprint,
        Set<Integer> mayBeOpen) {
    static StoredSlice of(ResourceSlice slice) {
        return new StoredSlice(
                slice.getMetadata().getName(),
                slice.getMetadata().getUid(),
                version(slice),
                slice.getSpec().getNodeName(),
                slice.getSpec().getPool().getName(),
                slice.getSpec().getPool().getGeneration(),
                Fingerprint.of(slice),
                SliceDevices.chipsThatMayBeOpen(slice));
    }

    static long version(ResourceSlice slice) {
        return Long.parseLong(slice.getMetadata().getResourceVersion());
    }
}
