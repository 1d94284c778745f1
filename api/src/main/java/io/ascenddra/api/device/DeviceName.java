package io.ascenddra.api.device;

import java.util.Optional;

/**
 * A device's name in a ResourceSlice. An allocation gives the plugin only this name, so it encodes the chip and the
 * device type.
 */
public sealed interface DeviceName {
    /** The chip's physical id. */
    int chip();

    DeviceType type();

    /** Empty if this driver would not give a chip's device this name. */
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

    /** A vNPU of this template. {@code place} numbers the identical vNPUs that the chip can hold. */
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

    /** A shared chip. Each claim consumes the capacity that it requests. */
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

    /** One of the equal shares of a chip in {@code fixedChips}. */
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

    /** The memory that a chip lends. Each claim consumes the capacity that it requests, and none of the chip's counters. */
    record Spare(int chip) implements DeviceName {
        @Override
        public DeviceType type() {
            return DeviceType.SPARE;
        }

        @Override
        public String toString() {
            return "spare-" + chip;
        }
    }
}
