package io.ascenddra.controller.slices;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.github.zafarkhaja.semver.Version;
import com.google.common.collect.Maps;
import io.ascenddra.allocation.device.DeviceState;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeLayout;
import io.ascenddra.allocation.device.Withheld;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Driver;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Attribute;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.CapacityRequestPolicy;
import io.fabric8.kubernetes.api.model.resource.v1.CapacityRequestPolicyBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttribute;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCapacity;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceTaint;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceTaintBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes a device in the form that a ResourceSlice takes. */
public final class SliceDevices {
    private static final int MAX_TEXT_BYTES = 64;
    private static final int MAX_TAINTS = 16;
    private static final int MAX_TAINTS_ON_1_34 = 4;

    private SliceDevices() {}

    static Device of(DeviceState state, NodeLayout layout) {
        NodeDevice source = state.device();
        Chip chip = source.chip().chip();
        Device device = new Device();
        device.setName(source.name().toString());
        boolean selectable = staysSelectable(state, layout);
        device.setAttributes(attributes(state, selectable));
        device.setCapacity(capacities(state));
        device.setAllowMultipleAllocations(source.isDivisible() ? true : null);
        device.setTaints(Stream.concat(
                        chip.fault() == null ? Stream.empty() : Stream.of(taint(chip, layout)),
                        state.taints().stream().sorted(comparing(DeviceTaint::getEffect)))
                .limit(layout.features().countersApart() ? MAX_TAINTS : MAX_TAINTS_ON_1_34)
                .toList());
        if (selectable) {
            device.setConsumesCounters(Counters.moreThan(source.chip()));
        } else if (state.counted()) {
            device.setConsumesCounters(Counters.consumedBy(source.name(), source.chip(), layout));
        }
        return device;
    }

    /**
     * Kueue admits a Job only if published devices match its selectors, and steering opens a chip only for a pod, which
     * exists after that. So the share of a closed chip keeps its type there, and its counters keep it from being allocated.
     */
    private static boolean staysSelectable(DeviceState state, NodeLayout layout) {
        return layout.features().kueue() && state.counted() && Withheld.UNTIL_NEEDED.equals(state.withheld());
    }

    /** Pads a slice. It has a real device's attributes and capacities, as a selector fails on a missing one. */
    static Device filler(int number, NodeDevice like, NodeLayout layout) {
        Withheld withheld = new Withheld(Withheld.Reason.FILLER, "it only pads the slice, for Kubernetes 1.34");
        Device device = of(new DeviceState(like, withheld, false, 0, List.of()), layout);
        device.setName("filler-" + number);
        return device;
    }

    /** The chips that the slice does not show as closed to shares. */
    public static Set<Integer> chipsThatMayBeOpen(ResourceSlice slice) {
        return slice.getSpec().getDevices().stream()
                .flatMap(device -> DeviceName.parse(device.getName())
                        .filter(name ->
                                isWithheld(device) ? name instanceof DeviceName.Card : name instanceof DeviceName.Share)
                        .stream())
                .map(DeviceName::chip)
                .collect(toSet());
    }

    static Quantity count(long amount) {
        return new Quantity(Long.toString(amount));
    }

    private static boolean isWithheld(Device device) {
        return device.getAttributes().containsKey(Attribute.WITHHELD_BECAUSE);
    }

    /** Where the cluster has no device taints, the API server drops it, and the device is only withheld. */
    private static DeviceTaint taint(Chip chip, NodeLayout layout) {
        boolean evicts = layout.evicts() && chip.brokenSince() != null;
        return new DeviceTaintBuilder()
                .withKey(Driver.NAME + "/unhealthy")
                .withEffect(evicts ? "NoExecute" : "NoSchedule")
                .withTimeAdded(requireNonNullElse(chip.brokenSince(), Instant.EPOCH.toString()))
                .build();
    }

    private static Map<String, DeviceAttribute> attributes(DeviceState state, boolean selectable) {
        Map<String, Object> values = state.device().attributes();
        Withheld withheld = state.withheld();
        if (withheld != null) {
            if (!selectable) {
                values.put(Attribute.TYPE, DeviceType.WITHHELD);
            }
            values.put(Attribute.WITHHELD_REASON, withheld.reason().code());
            values.put(Attribute.WITHHELD_BECAUSE, withheld.message());
        }
        return new TreeMap<>(Maps.transformValues(values, SliceDevices::attribute));
    }

    private static DeviceAttribute attribute(Object value) {
        DeviceAttribute attribute = new DeviceAttribute();
        if (value instanceof Long number) {
            attribute.setInt(number);
        } else if (value instanceof Version version) {
            attribute.setVersion(version.toString());
        } else {
            attribute.setString(truncated(value.toString()));
        }
        return attribute;
    }

    /** One attribute over the limit would make the whole slice invalid. */
    private static String truncated(String text) {
        CharBuffer unread = CharBuffer.wrap(text);
        UTF_8.newEncoder().encode(unread, ByteBuffer.allocate(MAX_TEXT_BYTES), true);
        return text.substring(0, unread.position());
    }

    private static Map<String, DeviceCapacity> capacities(DeviceState state) {
        NodeDevice device = state.device();
        Map<String, Long> amounts = device.capacities();
        if (device.isDivisible() || device.type() == DeviceType.PARTITION) {
            amounts.put(Capacity.SEATS, (long) state.seats());
        }
        Map<String, DeviceCapacity> capacities = new TreeMap<>();
        amounts.forEach((name, amount) -> {
            Quantity value = name.equals(Capacity.MEMORY) ? new Bytes(amount).quantity() : count(amount);
            capacities.put(name, new DeviceCapacity(device.isDivisible() ? requestPolicy(name, value) : null, value));
        });
        return capacities;
    }

    /** The steps in which a share takes each capacity. {@link ShareSize#of} rounds in the same way. */
    private static CapacityRequestPolicy requestPolicy(String name, Quantity most) {
        return switch (name) {
            case Capacity.CORES -> range(count(0), most, count(1));
            case Capacity.MEMORY -> range(Bytes.GIB.quantity(), most, Bytes.GIB.quantity());
            case Capacity.PROCESSES -> range(count(Capacity.PROCESSES_PER_TENANT), most, count(1));
            case Capacity.TENANTS ->
                new CapacityRequestPolicyBuilder()
                        .withDefault(count(1))
                        .withValidValues(count(1))
                        .build();
            default -> new CapacityRequestPolicyBuilder().withDefault(count(0)).build();
        };
    }

    private static CapacityRequestPolicy range(Quantity least, Quantity most, Quantity step) {
        return new CapacityRequestPolicyBuilder()
                .withDefault(least)
                .withNewValidRange()
                .withMin(least)
                .withMax(most)
                .withStep(step)
                .endValidRange()
                .build();
    }
}
