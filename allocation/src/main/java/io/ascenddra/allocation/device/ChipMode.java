package io.ascenddra.allocation.device;

/** Which of a steered chip's devices are on offer. It is never both kinds. */
public enum ChipMode {
    /** Its card and partitions. */
    EXCLUSIVE,
    /** Its share. */
    OPEN,
    /** Nothing, until no decision for its share can still be in flight. */
    CLOSING
}
