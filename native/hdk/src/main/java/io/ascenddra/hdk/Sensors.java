package io.ascenddra.hdk;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a chip tells of its load. A reading that it cannot give now, or ever, is null. */
public interface Sensors {
    Readings read(int chip);

    /** Only the 310P tells this. */
    Optional<VnpuLoad> readVnpu(int chip, int id);

    /**
     * One look at a chip.
     *
     * @param busyPercent of its AI cores
     * @param watts on a 310P, of the whole card
     */
    record Readings(
            @Nullable Integer busyPercent,
            @Nullable Memory memory,
            @Nullable Integer celsius,
            @Nullable Double watts) {}

    /** Both include what the chip keeps for itself. */
    record Memory(long totalBytes, long usedBytes) {}

    /** The percentage is of the vNPU's own cores. */
    record VnpuLoad(int busyPercent, long usedBytes) {}
}
