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
import java.util.Optional;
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
        if (selectable && state.counted()) {
            device.setConsumesCounters(Counters.moreThan(source.chip()));
        } else if (state.counted()) {
            device.setConsumesCounters(Counters.consumedBy(source.name(), source.chip(), layout));
        }
        return device;
    }

    /**
     * Kueue admits a Job only if published devices match its selectors, and steering opens a chip only for a pod, which
     * exists after that. So the share of a closed chip keeps its type there, and its counters keep it from being allocated.
     * So does a spare device with no offer, which has no memory to allocate.
     */
    private static boolean staysSelectable(DeviceState state, NodeLayout layout) {
        Withheld withheld = state.withheld();
        return layout.features().kueue()
                && withheld != null
                && (withheld.reason() == Withheld.Reason.NOTHING_SPARE
                        || (state.counted() && withheld.equals(Withheld.UNTIL_NEEDED)));
    }

    /** Pads a slice. It has a real device's attributes and capacities, as a selector fails on a missing one. */
    static Device filler(int number, NodeDevice like, NodeLayout layout) {
        Withheld withheld = new Withheld(Withheld.Reason.FILLER, "it only pads the slice, for Kubernetes 1.34");
        Device device = of(new DeviceState(like, withheld, false, 0, List.of(), null), layout);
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
        Map<String, Long> amounts = device.publishedCapacities();
        if (device.isDivisible() || device.type() == DeviceType.PARTITION) {
            amounts.put(Capacity.SEATS, (long) state.seats());
        }
        Optional.ofNullable(state.offer())
                .ifPresent(offer -> amounts.putAll(Map.of(
                        Capacity.MEMORY,
                        offer.memory().count(),
                        Capacity.TENANTS,
                        (long) offer.tenants(),
                        Capacity.PROCESSES,
                        (long) offer.processes())));
        Map<String, DeviceCapacity> capacities = new TreeMap<>();
        amounts.forEach((name, amount) -> capacities.put(
                name,
                new DeviceCapacity(
                        device.isDivisible() ? requestPolicy(device, name, amount) : null, quantity(name, amount))));
        return capacities;
    }

    /** The steps in which a share or a borrower takes each capacity. {@link ShareSize#of} rounds in the same way. */
    private static CapacityRequestPolicy requestPolicy(NodeDevice device, String name, long amount) {
        return switch (name) {
            case Capacity.CORES ->
                steps(
                        name,
                        0,
                        device.type() == DeviceType.SPARE ? 0 : device.size().cores(),
                        1);
            case Capacity.MEMORY -> steps(name, Bytes.GIB.count(), amount, Bytes.GIB.count());
            case Capacity.PROCESSES -> steps(name, Capacity.PROCESSES_PER_TENANT, amount, 1);
            case Capacity.TENANTS -> steps(name, 1, Math.min(1, amount), 1);
            default -> new CapacityRequestPolicyBuilder().withDefault(count(0)).build();
        };
    }

    /** The API server takes a range only if it has two values, and a value only if the capacity holds it. */
    private static CapacityRequestPolicy steps(String name, long least, long most, long step) {
        CapacityRequestPolicyBuilder policy = new CapacityRequestPolicyBuilder().withDefault(quantity(name, least));
        if (most >= least + step) {
            policy.withNewValidRange()
                    .withMin(quantity(name, least))
                    .withMax(quantity(name, most))
                    .withStep(quantity(name, step))
                    .endValidRange();
        } else if (most >= least) {
            policy.withValidValues(quantity(name, least));
        }
        return policy.build();
    }

    private static Quantity quantity(String name, long amount) {
        return name.equals(Capacity.MEMORY) ? new Bytes(amount).quantity() : count(amount);
    }
}
