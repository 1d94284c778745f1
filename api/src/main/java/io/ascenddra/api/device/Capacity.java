package io.ascenddra.api.device;

import io.ascenddra.api.Quantities;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.HashMap;
import java.util.Map;

/** The names of devices' capacities. */
public final class Capacity {
    public static final String CORES = "cores";
    public static final String MEMORY = "memory";
    public static final String TENANTS = "tenants";
    public static final String PROCESSES = "processes";

    /** A share or a vNPU that requests a seat can be allocated only on a chip where steering has published one. */
    public static final String SEATS = "seats";

    public static final String AI_CORES = "aiCores";
    public static final String AI_CPUS = "aiCpus";
    public static final String VIDEO_DECODERS = "videoDecoders";
    public static final String VIDEO_ENCODERS = "videoEncoders";

    /** Cores are a percentage of a chip. */
    public static final int CORES_PER_CHIP = 100;

    /** The most shares that one chip holds. */
    public static final int TENANTS_PER_CHIP = 20;

    /** The processes that a share is guaranteed unless it requests more. */
    public static final int PROCESSES_PER_TENANT = 2;

    /** Those of a chip's 63 processes that can be guaranteed. The shim lends the others to any share. */
    public static final int PROCESSES_PER_CHIP = TENANTS_PER_CHIP * PROCESSES_PER_TENANT;

    private Capacity() {}

    /** By name, rounded up. Unlike a Quantity, which multiplies its exponent out, these are cheap to compare and hash. */
    public static Map<String, Long> amounts(Map<String, Quantity> capacities) {
        Map<String, Long> amounts = new HashMap<>();
        capacities.forEach((name, amount) -> amounts.put(name, Quantities.wholeNumber(amount)));
        return Map.copyOf(amounts);
    }
}
