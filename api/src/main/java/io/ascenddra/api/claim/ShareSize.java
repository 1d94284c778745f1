package io.ascenddra.api.claim;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.device.Capacity;
import java.util.Map;

/**
 * The size of a share.
 *
 * @param cores the percentage of time for which it uses the chip; 0 for no guarantee
 * @param processes how many of its processes can always open the chip
 */
public record ShareSize(int cores, Bytes memory, int processes) {
    public ShareSize(int cores, Bytes memory) {
        this(cores, memory, Capacity.PROCESSES_PER_TENANT);
    }

    /** Rounds as the scheduler does: up to the next step, and up to the minimum where an amount is absent or lower. */
    public static ShareSize of(Map<String, Long> capacities) {
        long cores = capacities.getOrDefault(Capacity.CORES, 0L);
        long memory = capacities.getOrDefault(Capacity.MEMORY, 0L);
        long processes = capacities.getOrDefault(Capacity.PROCESSES, 0L);
        return new ShareSize(
                (int) Math.max(0, Math.min(Short.MAX_VALUE, cores)),
                new Bytes(Math.max(1, memory)).roundedUpTo(Bytes.GIB),
                (int) Math.max(Capacity.PROCESSES_PER_TENANT, Math.min(Short.MAX_VALUE, processes)));
    }
}
