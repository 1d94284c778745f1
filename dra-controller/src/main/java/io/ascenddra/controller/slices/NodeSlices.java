package io.ascenddra.controller.slices;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.DeviceState;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeLayout;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.device.SchedulerBug;
import io.ascenddra.allocation.device.Withheld;
import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.resource.v1.CounterSet;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A node's devices as ResourceSlices, in a shape that the cluster's version accepts and that does not crash its
 * scheduler. Equal values build equal slices, and are far cheaper to compare.
 *
 * @param triedInOrder whether every scheduler tries a pool's slices by name
 */
public record NodeSlices(NodeLayout layout, boolean triedInOrder, List<DeviceState> states) {
    private static final int COUNTER_SETS_PER_SLICE_APART = 8;
    /**
     * The scheduler of 1.34 panics when a request takes its n-th device from a slice of fewer than n. That needs a
     * second slice on the node, and no claim has more than 32 devices.
     */
    private static final int SAFE_SIZE = 32;

    private record Content(List<CounterSet> counters, List<Device> devices) {}

    public static NodeSlices of(NodeSliceInput input) {
        ClusterFeatures features = input.node().layout().features();
        boolean mayBeOld = SchedulerBug.IGNORES_SLICE_ORDER.isIn(features.version())
                || (input.node().steered() && features.otherScheduler() != null);
        return new NodeSlices(input.node().layout(), !mayBeOld, DeviceAvailability.of(input));
    }

    /** The same, with every allocatable device withheld. */
    NodeSlices withholdingAll(Withheld why) {
        return new NodeSlices(
                layout,
                triedInOrder,
                states.stream()
                        .map(state -> new DeviceState(
                                state.device(),
                                requireNonNullElse(state.withheld(), why),
                                state.counted(),
                                state.seats(),
                                state.taints(),
                                state.offer()))
                        .toList());
    }

    /** Each with pool generation 1; the publisher raises that where it must. */
    public List<ResourceSlice> build() {
        return Stream.concat(
                        layout.pools().stream().flatMap(pool -> slicesOf(pool).stream()),
                        layout.sparePools().stream().map(this::spareSlice))
                .toList();
    }

    /**
     * The scheduler of 1.34 checks a request's n-th device against the slice's n-th too, with what that has lent. So the
     * fillers come first there, each as large as any offer can be.
     */
    private ResourceSlice spareSlice(NodeLayout.Pool pool) {
        List<DeviceState> spares = statesOf(pool, true);
        List<Device> devices = new ArrayList<>();
        NodeDevice largest = Collections.max(
                Lists.transform(spares, DeviceState::device),
                comparing((NodeDevice device) -> device.size().memory())
                        .thenComparing(device -> -device.name().chip()));
        while (!layout.features().countersApart() && devices.size() < SAFE_SIZE) {
            devices.add(SliceDevices.filler(devices.size(), largest, layout));
        }
        devices.addAll(devices(spares));
        return slice(pool, 0, List.of(new Content(List.of(), devices)));
    }

    private List<ResourceSlice> slicesOf(NodeLayout.Pool pool) {
        List<Content> contents = layout.features().countersApart() ? apart(pool) : List.of(together(pool));
        return IntStream.range(0, contents.size())
                .mapToObj(number -> slice(pool, number, contents))
                .toList();
    }

    private Content together(NodeLayout.Pool pool) {
        List<Device> devices = new ArrayList<>(devices(statesOf(pool, false)));
        NodeDevice first = statesOf(pool, false).get(0).device();
        while (layout.pools().size() + layout.sparePools().size() > 1 && devices.size() < SAFE_SIZE) {
            devices.add(SliceDevices.filler(devices.size(), first, layout));
        }
        return new Content(counters(pool.chips()), devices);
    }

    private List<Content> apart(NodeLayout.Pool pool) {
        Stream<Content> devices = SliceCutter.cut(statesOf(pool, false), triedInOrder).stream()
                .map(part -> new Content(List.of(), devices(part)));
        Stream<Content> counters =
                NodeLayout.pack(pool.chips(), chips -> counters(chips).size() <= COUNTER_SETS_PER_SLICE_APART).stream()
                        .map(chips -> new Content(counters(chips), List.of()))
                        .filter(content -> !content.counters().isEmpty());
        return Stream.concat(devices, counters).toList();
    }

    private List<Device> devices(List<DeviceState> part) {
        return part.stream().map(state -> SliceDevices.of(state, layout)).toList();
    }

    private List<DeviceState> statesOf(NodeLayout.Pool pool, boolean spare) {
        Set<Integer> indexes = pool.chips().stream().map(ChipLayout::index).collect(toSet());
        return states.stream()
                .filter(state -> indexes.contains(state.name().chip()) && (state.offer() != null) == spare)
                .toList();
    }

    private static List<CounterSet> counters(List<ChipLayout> chips) {
        return chips.stream()
                .filter(chip -> !chip.counters().isEmpty())
                .map(Counters::of)
                .toList();
    }

    private ResourceSlice slice(NodeLayout.Pool pool, int number, List<Content> contents) {
        ResourceSlice slice = new ResourceSliceBuilder()
                .withNewMetadata()
                .withName(pool.stem() + "-" + number)
                .endMetadata()
                .withNewSpec()
                .withDriver(Driver.NAME)
                .withNodeName(layout.node())
                .withNewPool(1L, pool.name(), (long) contents.size())
                .endSpec()
                .build();
        slice.getSpec().setSharedCounters(contents.get(number).counters());
        slice.getSpec().setDevices(contents.get(number).devices());
        return slice;
    }
}
