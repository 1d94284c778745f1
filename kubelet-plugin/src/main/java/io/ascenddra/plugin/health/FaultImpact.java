package io.ascenddra.plugin.health;

/** What a fault means for the chip's work, mildest first. */
enum FaultImpact {
    NONE,
    /** What runs may go on. */
    NO_NEW_WORK,
    BROKEN
}
