package io.ascenddra.controller.slices;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import io.ascenddra.allocation.device.DeviceState;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Cuts a pool's devices into slices of the size that Kubernetes takes from 1.35, so that the scheduler's first fit is
 * the best one. The slice of a device never depends on what is allocated, since moving it needs a new generation.
 */
final class SliceCutter {
    private static final int DEVICES_PER_SLICE = 64;

    private SliceCutter() {}

    /**
     * The first slice has the cards and the shares. vNPUs are cut by size, so that one size is tried on every chip
     * before the next. For a scheduler that may start with any slice they are cut by chip, so that each has the smallest size.
     */
    static List<List<DeviceState>> cut(List<DeviceState> bestFirst, boolean triedInOrder) {
        if (bestFirst.size() <= DEVICES_PER_SLICE) {
            return List.of(bestFirst);
        }
        Map<Boolean, List<DeviceState>> byKind = bestFirst.stream()
                .collect(Collectors.partitioningBy(state -> state.device().type() == DeviceType.CARD
                        || state.device().isDivisible()));
        List<List<DeviceState>> slices = new ArrayList<>(fill(byKind.getOrDefault(true, List.of()), device -> 0));
        slices.addAll(fill(
                byKind.getOrDefault(false, List.of()),
                triedInOrder
                        ? NodeDevice::templateCores
                        : device -> device.chip().index()));
        return slices;
    }

    /** Fills one slice after another. The devices of one group stay together if a slice can hold them. */
    private static List<List<DeviceState>> fill(List<DeviceState> bestFirst, Function<NodeDevice, Integer> groupOf) {
        Map<Integer, List<NodeDevice>> groups = bestFirst.stream()
                .map(DeviceState::device)
                .sorted(comparingInt(device -> device.chip().index()))
                .collect(groupingBy(groupOf, TreeMap::new, Collectors.toList()));
        Map<DeviceName, Integer> sliceOf = new HashMap<>();
        int slice = 0;
        int size = 0;
        for (List<NodeDevice> group : groups.values()) {
            for (List<NodeDevice> part : Lists.partition(group, DEVICES_PER_SLICE)) {
                if (size + part.size() > DEVICES_PER_SLICE) {
                    slice++;
                    size = 0;
                }
                size += part.size();
                for (NodeDevice device : part) {
                    sliceOf.put(device.name(), slice);
                }
            }
        }
        return List.copyOf(bestFirst.stream()
                .collect(groupingBy(
                        state -> requireNonNull(sliceOf.get(state.name())), TreeMap::new, Collectors.toList()))
                .values());
    }
}
