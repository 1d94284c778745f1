package io.ascenddra.hdk;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a chip's utilization, memory, temperature and power. A reading that fails or is not supported is null. */
public interface Sensors {
    Readings read(int chip);

    /** Empty on every model except the 310P. */
    Optional<VnpuLoad> readVnpu(int chip, int id);

    /** Empty on chips without HBM. */
    Optional<Ecc> readEcc(int chip);

    /** The processes that have the chip open. Empty, rather than an empty list, if the reading fails. */
    Optional<List<ProcessMemory>> readProcesses(int chip);

    /** HBM errors. The first two counts are since the chip last started. */
    record Ecc(long singleBit, long doubleBit, long lifetimeSingleBit, long lifetimeDoubleBit, long isolatedPages) {}

    record ProcessMemory(long hostPid, long usedBytes) {}

    /**
     * One sample of a chip's sensors.
     *
     * @param busyPercent the utilization of its AI cores
     * @param watts on a 310P, the power of the whole card
     */
    record Readings(
            @Nullable Integer busyPercent,
            @Nullable Memory memory,
            @Nullable Integer celsius,
            @Nullable Double watts) {}

    /** Both values include the memory that the chip reserves for itself. */
    record Memory(long totalBytes, long usedBytes) {}

    /** The percentage is of the vNPU's own cores. */
    record VnpuLoad(int busyPercent, long usedBytes) {}
}
