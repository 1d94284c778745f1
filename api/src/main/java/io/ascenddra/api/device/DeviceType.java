package io.ascenddra.api.device;

import java.util.Locale;

/** The value of the {@code type} attribute, by which the DeviceClasses select. */
public enum DeviceType {
    CARD,
    PARTITION,
    SHARE,
    SPARE,
    WITHHELD;

    /** A container with a vNPU has no other NPU, so a vNPU never exchanges data with another chip. */
    public boolean usesLinks() {
        return this == CARD || this == SHARE || this == SPARE;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
