package io.ascenddra.api.device;

import java.util.Optional;

/** A device's name in a ResourceSlice. It is all that an allocation tells the plugin, so it says what the device is. */
public sealed interface DeviceName {
    /** The chip's physical id. */
    int chip();

    DeviceType type();

    /** Empty for a name that stands for no part of a chip. */
    static Optional<DeviceName> parse(String name) {
        return DeviceNameParser.parse(name).filter(device -> device.toString().equals(name));
    }

    record Card(int chip) implements DeviceName {
        @Override
        public DeviceType type() {
            return DeviceType.CARD;
        }

        @Override
        public String toString() {
            return "card-" + chip;
        }
    }

    /** One of the interchangeable places for a vNPU of this template. */
    record Partition(int chip, String template, int place) implements DeviceName {
        @Override
        public DeviceType type() {
            return DeviceType.PARTITION;
        }

        @Override
        public String toString() {
            return "vnpu-" + chip + "-" + template.replace('_', '-') + "-" + place;
        }
    }

    /** A chip of which many claims take as much as they ask for. */
    record Share(int chip) implements DeviceName {
        @Override
        public DeviceType type() {
            return DeviceType.SHARE;
        }

        @Override
        public String toString() {
            return "share-" + chip;
        }
    }

    /** One of the equal shares to which the settings fix a chip. */
    record FixedShare(int chip, int place) implements DeviceName {
        @Override
        public DeviceType type() {
            return DeviceType.SHARE;
        }

        @Override
        public String toString() {
            return "share-" + chip + "-" + place;
        }
    }
}
