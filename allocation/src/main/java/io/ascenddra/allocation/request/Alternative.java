package io.ascenddra.allocation.request;

import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceToleration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/**
 * One way to satisfy a request: its {@code exactly}, or one of its {@code firstAvailable}.
 *
 * @param name as in an allocation result: {@code main} or {@code main/alternative}
 * @param selectors CEL expressions; once the class is resolved, the class's come first
 * @param count empty for all devices that match
 * @param types those of this driver's devices that it may get; all until the class is resolved, and none if the class
 *     is missing or is another driver's
 */
public record Alternative(
        String name,
        String deviceClass,
        List<String> selectors,
        OptionalInt count,
        Map<String, Long> capacity,
        boolean adminAccess,
        List<DeviceToleration> tolerations,
        Set<DeviceType> types) {
    public static final Set<DeviceType> ALL_TYPES =
            Set.of(DeviceType.CARD, DeviceType.PARTITION, DeviceType.SHARE, DeviceType.SPARE);

    /** Whether it would occupy devices of this driver. */
    public boolean takesNpus() {
        return !adminAccess && !types.isEmpty();
    }

    /** Whether it is for spare capacity. Its class must be resolved. */
    public boolean borrows() {
        return types.size() == 1 && types.contains(DeviceType.SPARE);
    }

    /** How many cards it is certain to take. */
    public int cards() {
        return !adminAccess && types.equals(Set.of(DeviceType.CARD)) ? count.orElse(0) : 0;
    }

    /** The part of the name by which containers refer to it. */
    public String request() {
        return name.split("/", 2)[0];
    }

    public Alternative withSelectors(List<String> newSelectors, Set<DeviceType> newTypes) {
        return new Alternative(name, deviceClass, newSelectors, count, capacity, adminAccess, tolerations, newTypes);
    }

    public Alternative withoutAdminAccess() {
        return new Alternative(name, deviceClass, selectors, count, capacity, false, tolerations, types);
    }

    public Alternative withSize(OptionalInt newCount, Map<String, Long> newCapacity) {
        return new Alternative(name, deviceClass, selectors, newCount, newCapacity, adminAccess, tolerations, types);
    }
}
