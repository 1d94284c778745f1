package io.ascenddra.api.device;

import java.util.Locale;

/** The value of the {@code type} attribute, by which the DeviceClasses select. */
public enum DeviceType {
    CARD,
    PARTITION,
    SHARE,
    WITHHELD;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
