package io.ascenddra.api.node;

import io.ascenddra.api.device.Attribute;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What a claim's status and its containers are told of a prepared device. */
public final class DeviceDetails {
    public static final String ADDRESS = "address";

    private DeviceDetails() {}

    /** Each value is a String or a Number. The names are those of the device's attributes, where it has them. */
    public static Map<String, Object> of(PreparedDevice prepared, Chip chip) {
        Map<String, Object> details = new TreeMap<>(Map.of(
                Attribute.INDEX, chip.index(),
                Attribute.MODEL, chip.model(),
                Attribute.UUID, chip.uuid()));
        BiConsumer<String, @Nullable Object> putIfSet = (name, value) -> Optional.ofNullable(value)
                .ifPresent(set -> details.put(name, set instanceof Integer ? set : set.toString()));
        putIfSet.accept(Attribute.STANDARD_NUMA_NODE, chip.numaNode() < 0 ? null : chip.numaNode());
        putIfSet.accept(Attribute.PCI_BUS_ID, chip.pciBusId().isEmpty() ? null : chip.pciBusId());
        Optional.ofNullable(chip.superPod()).ifPresent(place -> details.putAll(place.attributes()));
        putIfSet.accept(ADDRESS, chip.address());
        putIfSet.accept("vnpuId", prepared.vnpuId());
        putIfSet.accept(Capacity.CORES, prepared.cores());
        putIfSet.accept(Capacity.MEMORY, prepared.memory());
        putIfSet.accept("policy", prepared.policy());
        if (DeviceName.parse(prepared.device()).orElse(null) instanceof DeviceName.Partition vnpu) {
            details.put(Attribute.TEMPLATE, vnpu.template());
        }
        return details;
    }
}
