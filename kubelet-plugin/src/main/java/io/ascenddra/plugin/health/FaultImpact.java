package io.ascenddra.plugin.health;

/** How a fault affects the chip's workloads, from least to most severe. */
enum FaultImpact {
    NONE,
    /** Running workloads can continue. */
    NO_NEW_WORK,
    BROKEN
}
