package io.ascenddra.allocation.selector;

/** Whether a device passes a selector, or satisfies a request. The more definite results come first. */
public enum Match {
    YES,
    NO,

    /** The selector reads a field that the device lacks. The scheduler then gives up on the pod. */
    FAILS,
    /** It depends on something that is not known of the device, such as the UUID of a chip in the catalogue. */
    MAYBE,
    /** The selector uses a part of CEL that only the scheduler has. */
    UNSUPPORTED,
    /** Evaluating the selector would exceed one of this driver's limits. */
    TOO_COSTLY;

    /** False only if the scheduler is certain not to allocate the device. */
    public boolean isPossible() {
        return this != NO && this != FAILS;
    }

    public boolean isUndecided() {
        return this == UNSUPPORTED || this == TOO_COSTLY;
    }
}
