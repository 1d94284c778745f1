package io.ascenddra.controller.slices;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.Counters;
import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.DeviceState;
import io.ascenddra.allocation.device.NodeLayout;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.device.SliceDevices;
import io.ascenddra.api.Driver;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.device.DeviceName;
import io.fabric8.kubernetes.api.model.resource.v1.CounterSet;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceBuilder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A node's offers as ResourceSlices, in the shape that the cluster's version takes and its scheduler survives. Equal
 * values build equal slices, and are far cheaper to compare.
 */
public record NodeSlices(NodeLayout layout, List<DeviceState> offers) {
    private static final int DEVICES_PER_SLICE_APART = 64;
    private static final int COUNTER_SETS_PER_SLICE_APART = 8;
    /**
     * The scheduler of 1.34 panics when a request takes its n-th device from a slice of fewer than n. That needs a
     * second slice on the node, and no claim has more than 32 devices.
     */
    private static final int SAFE_SIZE = 32;

    private record Content(List<CounterSet> counters, List<Device> devices) {}

    public static NodeSlices of(NodeSliceInput situation) {
        Set<Integer> splitChips = situation.site().held().held().stream()
                .filter(ChipAllocation.Partition.class::isInstance)
                .map(ChipAllocation::chip)
                .collect(toSet());
        return new NodeSlices(
                situation.site().layout(),
                DeviceAvailability.of(situation).stream()
                        .sorted(order(splitChips))
                        .toList());
    }

    /** Each with pool generation 1; the publisher raises that where it must. */
    public List<ResourceSlice> build() {
        return layout.pools().stream().flatMap(pool -> slicesOf(pool).stream()).toList();
    }

    private List<ResourceSlice> slicesOf(NodeLayout.Pool pool) {
        List<Content> contents = layout.abilities().countersApart() ? apart(pool) : List.of(together(pool));
        return IntStream.range(0, contents.size())
                .mapToObj(number -> slice(pool, number, contents))
                .toList();
    }

    private Content together(NodeLayout.Pool pool) {
        List<Device> devices = new ArrayList<>(devices(pool.chips()));
        DeviceState first = offersOf(pool.chips()).findFirst().orElseThrow();
        while (layout.pools().size() > 1 && devices.size() < SAFE_SIZE) {
            devices.add(SliceDevices.filler(devices.size(), first, layout));
        }
        return new Content(counters(pool.chips()), devices);
    }

    private List<Content> apart(NodeLayout.Pool pool) {
        Stream<Content> devices =
                NodeLayout.pack(pool.chips(), chips -> NodeLayout.deviceCount(chips) <= DEVICES_PER_SLICE_APART)
                        .stream()
                        .map(chips -> new Content(List.of(), devices(chips)));
        Stream<Content> counters =
                NodeLayout.pack(pool.chips(), chips -> counters(chips).size() <= COUNTER_SETS_PER_SLICE_APART).stream()
                        .map(chips -> new Content(counters(chips), List.of()))
                        .filter(content -> !content.counters().isEmpty());
        return Stream.concat(devices, counters).toList();
    }

    private List<Device> devices(List<ChipLayout> chips) {
        return offersOf(chips).map(offer -> SliceDevices.of(offer, layout)).toList();
    }

    private Stream<DeviceState> offersOf(List<ChipLayout> chips) {
        Set<Integer> indexes = chips.stream().map(ChipLayout::index).collect(toSet());
        return offers.stream().filter(offer -> indexes.contains(offer.device().chip()));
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

    /**
     * The scheduler takes the first device that fits. Cards go from the last chip down and the rest from chip 0 up,
     * so the two meet in the middle; but a vNPU tries the chips that are split already before any other. The largest
     * card leads, since 1.34 checks any request against the first device.
     */
    private static Comparator<DeviceState> order(Set<Integer> splitChips) {
        return comparing((DeviceState offer) -> offer.device().type())
                .thenComparingLong(
                        offer -> isCard(offer) ? -offer.chip().chip().memory().count() : 0)
                .thenComparingInt(offer -> offer.chip()
                        .templateOf(offer.device())
                        .map(Template::aiCores)
                        .orElse(0))
                .thenComparing(offer -> offer.device() instanceof DeviceName.Partition
                        && !splitChips.contains(offer.device().chip()))
                .thenComparingInt(offer ->
                        isCard(offer) ? -offer.device().chip() : offer.device().chip());
    }

    private static boolean isCard(DeviceState offer) {
        return offer.device() instanceof DeviceName.Card;
    }
}
