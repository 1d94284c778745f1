package io.ascenddra.translation.pod;

import io.ascenddra.api.RefusedException;

/** A privileged container can open every chip of its node, so the limits of a vNPU or a share would not apply to it. */
public final class Privilege {
    private Privilege() {}

    public static RefusedException refusalOfPartOfChip() {
        return new RefusedException(
                "securityContext.privileged gives the container every chip, and bypasses the limits of its vNPU, share or spare capacity; "
                        + "remove privileged, or ask for cards");
    }
}
