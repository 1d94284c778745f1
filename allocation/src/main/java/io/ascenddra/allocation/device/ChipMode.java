package io.ascenddra.allocation.device;

/** Which of a steered chip's devices are allocatable. It is never both kinds. */
public enum ChipMode {
    /** Its card and vNPUs. */
    EXCLUSIVE,
    /** Its share. */
    OPEN,
    /** None, until no scheduling decision for its share can still be in flight. */
    CLOSING
}
