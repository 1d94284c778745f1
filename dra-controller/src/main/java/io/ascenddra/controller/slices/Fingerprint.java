package io.ascenddra.controller.slices;

import io.ascenddra.api.Digest;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceSpec;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.json.JsonMapper;

/**
 * Digests that are equal for slices that mean the same, although the API server rewrites 2048Mi as 2Gi.
 *
 * @param shape of its counters and of which devices it has
 * @param content of its owners and its devices, and of how many slices its pool has
 */
record Fingerprint(String shape, String content) {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .addMixIn(Quantity.class, ByAmount.class)
            .build();

    static Fingerprint of(ResourceSlice slice) {
        ResourceSliceSpec spec = slice.getSpec();
        return new Fingerprint(
                digest(
                        spec.getSharedCounters(),
                        spec.getDevices().stream().map(Device::getName).sorted().toList()),
                digest(
                        slice.getMetadata().getOwnerReferences(),
                        spec.getPool().getResourceSliceCount(),
                        spec.getDevices()));
    }

    private static String digest(Object... parts) {
        return Digest.of(JSON.writeValueAsBytes(parts));
    }

    @JsonSerialize(using = Amount.class)
    private interface ByAmount {}

    static final class Amount extends ValueSerializer<Quantity> {
        @Override
        public void serialize(Quantity quantity, JsonGenerator out, SerializationContext context) {
            out.writeNumber(quantity.getNumericalAmount().stripTrailingZeros());
        }
    }
}
