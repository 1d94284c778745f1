package io.ascenddra.api.claim;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.device.Capacity;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Map;

/**
 * The size of a share.
 *
 * @param cores the percentage of time for which it holds the chip; 0 for no guarantee
 */
public record ShareSize(int cores, Bytes memory) {
    /** What a share gets for these capacities: rounded up to the steps, with the defaults for what is left out. */
    public static ShareSize of(Map<String, Quantity> capacities) {
        Quantity cores = capacities.get(Capacity.CORES);
        Quantity memory = capacities.get(Capacity.MEMORY);
        return new ShareSize(
                cores == null ? 0 : (int) Math.min(Short.MAX_VALUE, Quantities.wholeNumber(cores)),
                memory == null || Bytes.of(memory).count() <= 0
                        ? Bytes.GIB
                        : Bytes.of(memory).roundedUpTo(Bytes.GIB));
    }
}
